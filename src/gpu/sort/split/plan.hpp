// The shape of a sample sort: how many levels split the items, and how finely.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "core/portable.hpp"
#include "gpu/sort/limits.hpp"

namespace muster::gpu_backend {

struct split_level {
  unsigned bucket_size;  // the mean that it aims at
  unsigned sample_step;  // items for each sample
  std::size_t segments;  // the buckets of the level before
  std::size_t tiles;
  std::size_t buckets;
};

struct split_plan {
  static constexpr int most_levels = 4;

  unsigned tile;
  unsigned capacity;  // of the block that finishes a bucket
  bool draws_apart;   // whether samples are drawn by a kernel of their own
  bool merges;        // whether the last buckets are merged before they are finished
  int level_count;
  std::array<split_level, most_levels> levels;
};

/// The items for each thread of a partition, of which one kernel each is compiled. All fit in 64 KB.
constexpr unsigned items_per_thread(std::size_t item_size) {
  return item_size <= 8 ? 16 : item_size <= 12 ? 14 : item_size <= 16 ? 10 : 6;
}

/// Whether items are small enough to move at every level. Wider ones are better moved once, by their tags.
constexpr bool can_split(std::size_t item_size, std::size_t shared_bytes) {
  return item_size <= 40 &&
         partition_bytes(partition_threads * items_per_thread(item_size), item_size) <= shared_bytes;
}

inline std::size_t small_split_limit(std::size_t multiprocessors) { return multiprocessors * 8192; }

/// The most that a sort may meet: so many items, in so many segments, of which none is longer than `longest`.
struct split_load {
  std::size_t count;
  std::size_t segments = 1;
  std::size_t longest = count;
};

inline split_plan plan_split(split_load const& load, std::size_t item_size, std::size_t code_size,
                             std::size_t multiprocessors, std::size_t shared_bytes) {
  std::size_t const count = load.count;
  split_plan plan{};
  plan.capacity = block_sort_capacity(shared_bytes, code_size);
  // Small inputs take small tiles and small buckets, to keep every multiprocessor busy.
  plan.tile =
      partition_threads * items_per_thread(count <= small_split_limit(multiprocessors) ? 32 : item_size);
  // A third of the capacity, with 16 samples a bucket, overfills about one bucket in ten million.
  double const largest_mean = plan.capacity * 0.35;
  double const last_size =
      std::clamp(static_cast<double>(count) / static_cast<double>(multiprocessors), 384.0, largest_mean);

  plan.draws_apart = load.segments == 1 && count * item_size >= std::size_t{100} << 20U;
  plan.merges = count >= 6 * multiprocessors * plan.capacity;

  double const buckets = std::max(static_cast<double>(load.longest) / last_size, 1.0);
  // Later levels get less than the full fan-out, as their segments come out uneven.
  double reach = most_buckets - 1;
  for (plan.level_count = 1; reach < buckets; ++plan.level_count) reach *= 0.8 * most_buckets;
  double const first_fan_out = std::min(
      std::pow(buckets, 1.0 / plan.level_count) * (plan.level_count > 1 ? 1.15 : 1), most_buckets - 1.0);
  double const later_fan_out = std::pow(buckets / first_fan_out, 1.0 / std::max(plan.level_count - 1, 1));

  std::size_t segments = load.segments;
  for (int level = 0; level < plan.level_count; ++level) {
    auto const size =
        static_cast<unsigned>(std::ceil(last_size * std::pow(later_fan_out, plan.level_count - 1 - level)));
    // The last level samples evenly, as what matters there is that no bucket outgrows a block.
    unsigned const sample_step =
        level + 1 < plan.level_count ? size / 16 : std::min(plan.capacity / 44, size / 6);
    plan.levels.at(level) = {size, sample_step, segments, count / plan.tile + segments,
                             count / size + segments};
    segments = plan.levels.at(level).buckets;
  }
  return plan;
}

}  // namespace muster::gpu_backend
