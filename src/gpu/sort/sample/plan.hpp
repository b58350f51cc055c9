// The shape of a sample sort: how many levels split the items, and how finely.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "core/portable.hpp"
#include "core/segments.hpp"
#include "gpu/tuning/shapes.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

/// The most that the levels may meet: so many items, in so many segments, none longer than `longest`.
struct workload {
  std::size_t count = 0;
  std::size_t segments = 1;
  std::size_t longest = count;
  bool may_be_few = false;  // the real count is on the device
};

struct level_plan {
  unsigned bucket_size;   // the mean that it aims at
  unsigned sample_step;   // items for each sample
  unsigned most_samples;  // of a segment
  std::size_t segments;   // the buckets of the level before
  std::size_t tiles;
  std::size_t buckets;
};

struct levels_plan {
  static constexpr int most_levels = 4;

  workload load;
  int level_count = 0;
  std::array<level_plan, most_levels> levels{};
  unsigned tile = 0;
  unsigned most_blocks = 0;  // of a kernel that loops over its tasks
  bool merges = false;       // whether the last buckets are merged before they are finished
  std::size_t finishing_blocks = 0;
  unsigned capacity = 0;         // of such a block
  unsigned finishing_items = 0;  // for each of its threads
};

struct sample_sort_plan {
  /// Of a sort in segments: blocks sort those up to this length whole.
  unsigned short_capacity = 0;
  std::size_t short_blocks = 0;
  /// The whole array and nothing, or the segments that need one level and those that need more.
  std::array<levels_plan, 2> parts{};
};

template <class Use>
void with_finishing_shape(unsigned items, Use use) {
  items == 8 ? use(eight_each{}) : use(sixteen_each{});
}

constexpr bool can_sample_sort(std::size_t item_size, tuning const& tuned) {
  return item_size <= tuned.sort.widest_moved_item &&
         partition_bytes(partition_tile_size(item_size), item_size) <= tuned.shared_bytes;
}

constexpr unsigned plan_tile(std::size_t count, std::size_t item_size, tuning const& tuned) {
  if (count <= tuned.sample_sort.small_tiles_up_to) return small_partition_tile;
  unsigned const tile = partition_tile_size(item_size);
  // Two blocks must still fit on a multiprocessor.
  bool const doubles = count > tuned.sample_sort.double_tiles_above && tile == small_partition_tile &&
                       2 * partition_bytes(2 * tile, item_size) <= tuned.shared_bytes;
  return doubles ? 2 * tile : tile;
}

/// The capacity of the quickest block that sorts about `wanted` samples.
constexpr unsigned plan_samples(std::size_t wanted, std::size_t code_size, tuning const& tuned) {
  for (unsigned const most : {two_each::most, four_each::most}) {
    if (static_cast<double>(wanted) <= most * tuned.sample_sort.sample_slack) return most;
  }
  return eight_each::capacity(tuned.shared_bytes - survey_bytes, code_size);
}

inline levels_plan plan_levels(workload const& load, std::size_t item_size, std::size_t code_size,
                               tuning const& tuned) {
  sample_sort_tuning const& sample = tuned.sample_sort;
  std::size_t const count = load.count;
  levels_plan plan{load};
  plan.tile = plan_tile(count, item_size, tuned);
  plan.most_blocks = load.may_be_few ? sample.most_blocks_if_counted : ~0U;
  plan.finishing_items = count > sample.long_threads_above && item_size <= tuned.sort.narrow_item ? 16 : 8;
  with_finishing_shape(plan.finishing_items, [&](auto shape) {
    plan.capacity = holding_capacity<decltype(shape)>(tuned.shared_bytes, item_size);
  });
  plan.merges = count >= sample.merge_from_blocks * plan.capacity;

  // A small input takes small buckets, so that every multiprocessor has one.
  double const last_size = std::clamp(static_cast<double>(count) / tuned.multiprocessors,
                                      sample.smallest_bucket, plan.capacity * sample.bucket_fill);
  double const buckets = std::max(static_cast<double>(load.longest) / last_size, 1.0);
  double reach = most_buckets - 1;
  for (plan.level_count = 1; reach < buckets; ++plan.level_count)
    reach *= sample.later_fan_out * most_buckets;
  if (buckets <= sample.two_level_stretch * most_buckets * most_buckets)
    plan.level_count = std::min(plan.level_count, 2);
  double const bias = plan.level_count > 1 ? sample.first_level_bias : 1;
  double const first_fan_out = std::min(std::pow(buckets, 1.0 / plan.level_count) * bias, most_buckets - 1.0);
  double const later_fan_out = std::pow(buckets / first_fan_out, 1.0 / std::max(plan.level_count - 1, 1));
  double const distance = std::sqrt(plan.capacity) - std::sqrt(last_size);
  auto const safe_step = static_cast<unsigned>(distance * distance / sample.overflow_margin);

  std::size_t segments = load.segments;
  std::size_t longest = load.longest;
  for (int level = 0; level < plan.level_count; ++level) {
    int const levels_after = plan.level_count - 1 - level;
    auto const size = static_cast<unsigned>(std::ceil(last_size * std::pow(later_fan_out, levels_after)));
    unsigned const step =
        levels_after > 0 ? size / sample.oversampling : std::min(safe_step, size / sample.last_oversampling);
    plan.levels.at(level) = {size,
                             step,
                             plan_samples(longest / step, code_size, tuned),
                             segments,
                             count / plan.tile + segments,
                             count / size + segments};
    segments = plan.levels.at(level).buckets;
    longest = std::size_t{2} * size;  // a bucket is seldom twice the mean
  }

  plan.capacity = std::min(plan.capacity, sample.most_capacity);
  level_plan const& last = plan.levels.at(plan.level_count - 1);
  std::size_t const full_blocks = count / plan.capacity;
  auto const merged = static_cast<std::size_t>(static_cast<double>(full_blocks) / sample.merged_fill);
  plan.finishing_blocks = plan.merges ? merged + last.segments : last.buckets;
  return plan;
}

/// `segments` is null for the whole array. Their offsets are not read.
inline sample_sort_plan plan_sample_sort(workload const& load, core::segment_table const* segments,
                                         std::size_t item_size, std::size_t code_size, tuning const& tuned) {
  sample_sort_plan plan;
  if (segments == nullptr) {
    plan.parts[0] = plan_levels(load, item_size, code_size, tuned);
    return plan;
  }
  sample_sort_tuning const& sample = tuned.sample_sort;
  plan.short_capacity =
      std::min(holding_capacity<eight_each>(tuned.shared_bytes, item_size), sample.most_capacity);
  plan.short_blocks = std::min<std::size_t>(core::divide_up(segments->most_cost(), plan.short_capacity),
                                            sample.short_segment_blocks);
  auto const for_lengths = [&](std::size_t above, std::size_t longest) {
    std::size_t const most = std::min(segments->count.capacity, segments->limit / (above + 1));
    bool const occurs = most > 0 && longest > above && segments->shortest_possible() <= longest;
    return occurs ? plan_levels({segments->limit, most, longest, true}, item_size, code_size, tuned)
                  : levels_plan{{0, 0, longest}};
  };
  unsigned const bucket_size =
      plan_levels({segments->limit, 1, 1}, item_size, code_size, tuned).levels[0].bucket_size;
  auto const reach = static_cast<std::size_t>(sample.later_fan_out * most_buckets * bucket_size);
  plan.parts = {for_lengths(plan.short_capacity, std::min(reach, segments->longest_possible())),
                for_lengths(reach, segments->longest_possible())};
  return plan;
}

}  // namespace muster::gpu_backend
