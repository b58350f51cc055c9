#include "gpu/sort/split/split.hpp"

#include <algorithm>
#include <cstdint>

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

split_plan plan_for(device_limits const& device, items const& data, split_load const& load) {
  split_plan plan = plan_split(load, data.keyed.size + data.companion.size, data.key.bits > 32 ? 8 : 4,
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

/// Where the levels put the items. Given segments do not lie where the levels take them to be, so there the
/// output cannot serve.
struct level_arrays {
  std::byte* keyed[2];
  std::byte* companion[2];

  level_arrays(items const& data, std::size_t count, bool needs_two, carver& scratch)
      : keyed{data.keyed.to != nullptr ? data.keyed.to : const_cast<std::byte*>(data.keyed.from)},
        companion{data.companion.to} {
    for (int side = needs_two ? 0 : 1; side < 2; ++side) {
      keyed[side] = scratch.take<std::byte>(count * data.keyed.size);
      companion[side] = scratch.take<std::byte>(count * data.companion.size);
    }
  }
};

/// How a sort in segments divides its work.
struct segment_plan {
  unsigned capacity;  // for the short ones
  split_load longer;

  segment_plan(device_limits const& device, items const& data, core::segment_table const& table)
      : capacity(std::min(short_segment_capacity(device.shared_bytes, data.key.bits > 32 ? 8 : 4,
                                                 data.keyed.size + data.companion.size),
                          device.bucket_capacity)),
        longer{table.limit,
               table.longest_possible() > capacity
                   ? std::min(table.count.capacity, table.limit / (capacity + 1))
                   : 0,
               table.longest_possible()} {}

  given_segments make_list(carver& scratch) const {
    return {scratch.take<given_segments::entry>(longer.segments), scratch.take<given_segments::totals>(1)};
  }
};

std::size_t level_bytes(device_limits const& device, items const& data, split_load const& load, bool is_given,
                        carver scratch) {
  split_plan const plan = plan_for(device, data, load);
  level_arrays const arrays(data, load.count, is_given && plan.level_count > 1, scratch);
  level step{};
  step.count.capacity = load.count;
  for (int number = 0; number < plan.level_count; ++number) step = next_level(step, number, plan, scratch);
  return scratch.used();
}

void run_levels(job const& work, items data, split_load const& load, core::live_count count,
                given_segments given, carver pieces) {
  strip const keyed = data.keyed;
  strip const companion = data.companion;
  split_plan const plan = plan_for(work.device(), data, load);
  level_arrays const arrays(data, load.count, given.total != nullptr && plan.level_count > 1, pieces);

  // Levels alternate between the output and the spare arrays, ending in the spare ones. The first level moves
  // items only within their tiles, so it may also work in place.
  level step{};
  step.given = given;
  step.count = count;
  for (int number = 0; number < plan.level_count; ++number) {
    int const side = (plan.level_count - number) % 2;
    data.keyed.to = arrays.keyed[side];
    data.companion.to = arrays.companion[side];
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

}  // namespace

std::size_t split_scratch_bytes(device_limits const& device, items const& data, std::size_t count,
                                device_segments const* segments) {
  carver scratch(nullptr);
  if (segments == nullptr) {
    // Small inputs take smaller tiles, and so larger tables.
    std::size_t const small = std::min(count, small_split_limit(device.multiprocessors));
    return std::max(level_bytes(device, data, {count}, false, scratch),
                    level_bytes(device, data, {small}, false, scratch));
  }
  segment_plan const plan(device, data, segments->table);
  if (plan.longer.segments == 0) return 0;
  plan.make_list(scratch);
  return level_bytes(device, data, plan.longer, true, scratch);
}

void split_sort(job const& work, items const& data, core::live_count count, device_segments const* segments,
                std::byte* scratch) {
  carver pieces(scratch);
  if (segments == nullptr) return run_levels(work, data, {count.capacity}, count, {}, pieces);
  segment_plan const plan(work.device(), data, segments->table);
  if (plan.longer.segments == 0) return sort_short_segments(work, data, *segments, plan.capacity, {});
  given_segments const longer = plan.make_list(pieces);
  clear(work, longer.total, sizeof *longer.total);
  sort_short_segments(work, data, *segments, plan.capacity, longer);
  run_levels(work, data, plan.longer, {plan.longer.count, longer.total}, longer, pieces);
}

}  // namespace muster::gpu_backend
