#include "gpu/sort/split/split.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

namespace muster::gpu_backend {
namespace {

/// Hands out consecutive pieces of a block.
class carver {
 public:
  explicit carver(std::byte* block) : block_(block) {}

  template <class T>
  T* take(std::size_t count) {
    std::size_t const offset = used_;
    used_ += core::round_up(count * sizeof(T), 256);
    return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(block_) + offset);
  }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::byte* block_;
  std::size_t used_ = 0;
};

split_plan plan_for(device_limits const& device, items const& data, std::size_t count) {
  split_plan plan = plan_split(count, data.keyed.size + data.companion.size, data.key.bits > 32 ? 8 : 4,
                               device.multiprocessors, device.shared_bytes);
  plan.capacity = std::min(plan.capacity, device.bucket_capacity);
  return plan;
}

level next_level(level const& previous, int number, split_plan const& plan, carver& scratch) {
  split_level const& shape = plan.levels.at(number);
  level step = previous;
  if (number > 0) step.earlier_sizes[number - 1] = previous.bucket_size;
  step.previous = previous.tables;
  step.tables = {plan.tile, static_cast<unsigned>(shape.tiles),
                 scratch.take<unsigned>(shape.tiles * most_buckets),
                 scratch.take<bucket_source>(shape.buckets)};
  step.bucket_size = shape.bucket_size;
  step.sample_step = shape.sample_step;
  step.segments = scratch.take<segment>(shape.segments);
  std::size_t const samples = step.count.capacity / shape.sample_step + shape.segments * most_buckets;
  step.sample_codes = plan.draws_apart ? scratch.take<std::uint64_t>(samples) : nullptr;
  step.capacity = plan.capacity;
  step.tiles = scratch.take<tile_task>(shape.tiles);
  step.runs = scratch.take<run>(std::size_t{step.previous.tile_total} * most_buckets);
  step.splitter_codes = scratch.take<std::uint64_t>(shape.buckets);
  step.splitter_positions = scratch.take<unsigned>(shape.buckets);
  if (plan.merges && number + 1 == plan.level_count) {
    step.groups = scratch.take<bucket_source>(shape.buckets);
    step.group_count = scratch.take<unsigned>(1);
  }
  return step;
}

}  // namespace

std::size_t split_scratch_bytes(device_limits const& device, items const& data, std::size_t count) {
  auto const needed = [&](std::size_t items) {
    carver scratch(nullptr);
    scratch.take<std::byte>(items * data.keyed.size);
    scratch.take<std::byte>(items * data.companion.size);
    split_plan const plan = plan_for(device, data, items);
    level step{};
    step.count.capacity = items;
    for (int number = 0; number < plan.level_count; ++number) step = next_level(step, number, plan, scratch);
    return scratch.used();
  };
  // Small inputs take smaller tiles, and so larger tables.
  return std::max(needed(count), needed(std::min(count, small_split_limit(device.multiprocessors))));
}

void split_sort(job const& work, items data, core::live_count count, std::byte* scratch) {
  carver pieces(scratch);
  strip const keyed = data.keyed;
  strip const companion = data.companion;
  std::byte* const keyed_arrays[] = {keyed.to != nullptr ? keyed.to : const_cast<std::byte*>(keyed.from),
                                     pieces.take<std::byte>(count.capacity * keyed.size)};
  std::byte* const companion_arrays[] = {companion.to,
                                         pieces.take<std::byte>(count.capacity * companion.size)};

  // Levels alternate between the output and the spare arrays, ending in the spare ones. The first level moves
  // items only within their tiles, so it may also work in place.
  split_plan const plan = plan_for(work.device(), data, count.capacity);
  level step{};
  step.count = count;
  for (int number = 0; number < plan.level_count; ++number) {
    int const side = (plan.level_count - number) % 2;
    data.keyed.to = keyed_arrays[side];
    data.companion.to = companion_arrays[side];
    step = next_level(step, number, plan, pieces);
    choose_splitters(work, data, step, plan.levels.at(number));
    partition_tiles(work, data, step);
    data.keyed.from = data.keyed.to;
    data.companion.from = data.companion.to;
  }
  data.keyed.to = keyed.to;
  data.companion.to = companion.to;
  split_level const& last = plan.levels.at(plan.level_count - 1);
  if (!plan.merges) return finish_buckets(work, data, step, last.buckets);
  merge_buckets(work, step, last.segments);
  // Two neighbouring groups together exceed a block's capacity, or they would be one.
  finish_buckets(work, data, step,
                 std::min(last.buckets, 2 * count.capacity / plan.capacity + last.segments));
}

}  // namespace muster::gpu_backend
