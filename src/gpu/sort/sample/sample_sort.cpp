#include "gpu/sort/sample/sample_sort.hpp"

#include <algorithm>
#include <cstdint>

namespace muster::gpu_backend {
namespace {

levels_plan plan_for(device_limits const& device, items const& data, workload const& load) {
  levels_plan plan = plan_levels(load, data.item_size(), data.key.bits > 32 ? 8 : 4, device.multiprocessors,
                                 device.shared_bytes);
  plan.capacity = std::min(plan.capacity, device.bucket_capacity);
  return plan;
}

level next_level(level const& previous, int number, levels_plan const& plan, scratch_arena& scratch) {
  level_plan const& shape = plan.levels.at(number);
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
  step.most_samples = shape.most_samples;
  step.capacity = plan.capacity;
  step.finishing_items = plan.finishing_items;
  step.segment_total = static_cast<unsigned>(shape.segments);
  step.bucket_total = static_cast<unsigned>(shape.buckets);
  step.tiles = scratch.take<tile_task>(shape.tiles);
  step.runs = scratch.take<run>(std::size_t{step.previous.tile_total} * most_buckets);
  step.splitter_codes = scratch.take<std::uint64_t>(shape.buckets);
  step.splitter_positions = scratch.take<unsigned>(shape.buckets);
  if (plan.merges && number + 1 == plan.level_count) {
    step.merged = scratch.take<bucket_source>(shape.buckets);
    step.merged_count = scratch.take<unsigned>(1);
  }
  return step;
}

/// Where the levels put the items. Given segments do not lie where the levels take them to be, so there the
/// output cannot serve.
struct level_arrays {
  std::byte* keyed[2];
  std::byte* companion[2];

  level_arrays(items const& data, std::size_t count, bool needs_two, scratch_arena& scratch)
      : keyed{data.keyed.to != nullptr ? data.keyed.to : const_cast<std::byte*>(data.keyed.from)},
        companion{data.companion.to} {
    for (int side = needs_two ? 0 : 1; side < 2; ++side) {
      keyed[side] = scratch.take<std::byte>(count * data.keyed.size);
      companion[side] = scratch.take<std::byte>(count * data.companion.size);
    }
  }
};

/// How a sort in segments divides its work: short ones, those for one level, and the rest.
struct segment_plan {
  unsigned capacity;
  std::array<workload, 2> loads{};

  segment_plan(device_limits const& device, items const& data, core::segment_table const& table)
      : capacity(std::min(holding_capacity<eight_each>(device.shared_bytes, data.item_size()),
                          device.bucket_capacity)) {
    auto const between = [&](std::size_t shorter, std::size_t longest) {
      bool const occurs = longest > shorter && table.shortest_possible() <= longest;
      return workload{table.limit, occurs ? std::min(table.count.capacity, table.limit / (shorter + 1)) : 0,
                      longest};
    };
    unsigned const bucket_size = plan_for(device, data, {table.limit, 1, 1}).levels[0].bucket_size;
    auto const reach = static_cast<std::size_t>(even_fan_out * bucket_size);
    loads = {between(capacity, std::min(reach, table.longest_possible())),
             between(reach, table.longest_possible())};
  }

  [[nodiscard]] bool has_longer() const { return loads[0].segments + loads[1].segments > 0; }

  longer_segments make_lists(scratch_arena& scratch) const {
    auto* const totals = scratch.take<given_segments::totals>(2);
    return {{{scratch.take<given_segments::entry>(loads[0].segments), totals},
             {scratch.take<given_segments::entry>(loads[1].segments), totals + 1}},
            static_cast<unsigned>(loads[0].longest)};
  }
};

std::size_t level_bytes(device_limits const& device, items const& data, workload const& load, bool is_given,
                        scratch_arena scratch) {
  levels_plan const plan = plan_for(device, data, load);
  level_arrays const arrays(data, load.count, is_given && plan.level_count > 1, scratch);
  level step{};
  step.count.capacity = load.count;
  for (int number = 0; number < plan.level_count; ++number) step = next_level(step, number, plan, scratch);
  return scratch.used();
}

void run_levels(job const& work, items data, workload const& load, core::live_count count,
                given_segments given, bool may_be_few, scratch_arena pieces) {
  strip const keyed = data.keyed;
  strip const companion = data.companion;
  levels_plan const plan = plan_for(work.device(), data, load);
  level_arrays const arrays(data, load.count, given.total != nullptr && plan.level_count > 1, pieces);

  // Levels alternate between the output and the spare arrays, ending in the spare ones. The first level moves
  // items only within their tiles, so it may also work in place.
  level step{};
  step.given = given;
  step.count = count;
  step.lookahead = work.device().multiprocessors * 3 / 4;
  // Even blocks with nothing to do take time to start.
  step.most_blocks = may_be_few ? 24 * work.device().multiprocessors : ~0U;
  for (int number = 0; number < plan.level_count; ++number) {
    int const side = (plan.level_count - number) % 2;
    data.keyed.to = arrays.keyed[side];
    data.companion.to = arrays.companion[side];
    step = next_level(step, number, plan, pieces);
    choose_splitters(work, data, step);
    partition_tiles(work, data, step);
    data.keyed.from = data.keyed.to;
    data.companion.from = data.companion.to;
  }
  data.keyed.to = keyed.to;
  data.companion.to = companion.to;
  level_plan const& last = plan.levels.at(plan.level_count - 1);
  if (!plan.merges) return finish_buckets(work, data, step, last.buckets);
  merge_buckets(work, step);
  // Groups come out about four fifths full.
  finish_buckets(work, data, step, count.capacity / plan.capacity * 5 / 4 + last.segments);
}

}  // namespace

std::size_t sample_sort_bytes(device_limits const& device, items const& data, std::size_t count,
                              device_segments const* segments) {
  scratch_arena scratch;
  if (segments == nullptr) {
    size_classes const limits(device.multiprocessors);
    std::size_t bytes = level_bytes(device, data, {count}, false, scratch);
    for (std::size_t const limit : {limits.small, limits.middling, limits.large}) {
      if (limit < count) bytes = std::max(bytes, level_bytes(device, data, {limit}, false, scratch));
    }
    return bytes;
  }
  segment_plan const plan(device, data, segments->table);
  if (!plan.has_longer()) return 0;
  plan.make_lists(scratch);
  std::size_t bytes = 0;
  for (workload const& load : plan.loads) {
    if (load.segments > 0) bytes = std::max(bytes, level_bytes(device, data, load, true, scratch));
  }
  return bytes;
}

void sample_sort(job const& work, items const& data, core::live_count count, device_segments const* segments,
                 bool may_be_few, scratch_arena pieces) {
  if (segments == nullptr) return run_levels(work, data, {count.capacity}, count, {}, may_be_few, pieces);
  segment_plan const plan(work.device(), data, segments->table);
  if (!plan.has_longer()) return sort_short_segments(work, data, *segments, plan.capacity, {});
  longer_segments const longer = plan.make_lists(pieces);
  clear(work, longer.lists[0].total, 2 * sizeof(given_segments::totals));
  sort_short_segments(work, data, *segments, plan.capacity, longer);
  given_segments const* list = longer.lists;
  for (workload const& load : plan.loads) {
    if (load.segments > 0) run_levels(work, data, load, {load.count, list->total}, *list, true, pieces);
    ++list;
  }
}

}  // namespace muster::gpu_backend
