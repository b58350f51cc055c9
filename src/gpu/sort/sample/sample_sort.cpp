#include "gpu/sort/sample/sample_sort.hpp"

#include <array>
#include <cstdint>

namespace muster::gpu_backend {
namespace {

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
std::array<core::table, 2> level_arrays(items const& data, levels_plan const& plan, bool is_given,
                                        scratch_arena& scratch) {
  core::table output = data.to;
  output.count = {plan.load.count};
  if (output.data() == nullptr) output.columns[0] = data.from.columns[0];
  if (is_given && plan.level_count > 1) output = scratch.take_like(output);
  return {output, scratch.take_like(output)};
}

bool has_levels(sample_sort_plan const& plan) {
  return plan.parts[0].level_count + plan.parts[1].level_count > 0;
}

longer_segments make_lists(sample_sort_plan const& plan, scratch_arena& scratch) {
  auto* const totals = scratch.take<given_segments::totals>(2);
  return {{{scratch.take<given_segments::entry>(plan.parts[0].load.segments), totals},
           {scratch.take<given_segments::entry>(plan.parts[1].load.segments), totals + 1}},
          static_cast<unsigned>(plan.parts[0].load.longest)};
}

void run_levels(job const& work, levels_plan const& plan, items data, core::live_count count,
                given_segments given, scratch_arena scratch) {
  core::table const output = data.to;
  auto const arrays = level_arrays(data, plan, given.total != nullptr, scratch);

  // Levels alternate between the output and the spare arrays, ending in the spare ones. The first level moves
  // items only within their tiles, so it may also work in place.
  level step{};
  step.given = given;
  step.count = count;
  step.lookahead = work.tuned().sample_sort.prefetch_distance;
  step.most_blocks = plan.most_blocks;
  for (int number = 0; number < plan.level_count; ++number) {
    data.to = arrays.at((plan.level_count - number) % 2);
    step = next_level(step, number, plan, scratch);
    choose_splitters(work, data, step);
    partition_tiles(work, data, step);
    data.from = data.to;
  }
  data.to = output;
  if (plan.merges) merge_buckets(work, step);
  finish_buckets(work, data, step, plan.finishing_blocks);
}

}  // namespace

std::size_t sample_sort_bytes(sample_sort_plan const& plan, items const& data, bool has_segments) {
  scratch_arena scratch;
  if (has_segments && has_levels(plan)) make_lists(plan, scratch);
  std::size_t const lists = scratch.used();
  for (levels_plan const& part : plan.parts) {
    level_arrays(data, part, has_segments, scratch);
    level step{};
    for (int number = 0; number < part.level_count; ++number) step = next_level(step, number, part, scratch);
    scratch.rewind(lists);
  }
  return scratch.peak();
}

void sample_sort(job const& work, sample_sort_plan const& plan, items const& data,
                 device_segments const* segments, scratch_arena scratch) {
  if (segments == nullptr) return run_levels(work, plan.parts[0], data, data.from.count, {}, scratch);
  if (!has_levels(plan)) return sort_short_segments(work, plan, data, *segments, {});
  longer_segments const longer = make_lists(plan, scratch);
  clear(work, longer.lists[0].total, 2 * sizeof(given_segments::totals));
  sort_short_segments(work, plan, data, *segments, longer);
  given_segments const* list = longer.lists;
  for (levels_plan const& part : plan.parts) {
    if (part.level_count > 0) run_levels(work, part, data, {part.load.count, list->total}, *list, scratch);
    ++list;
  }
}

}  // namespace muster::gpu_backend
