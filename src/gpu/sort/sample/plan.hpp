// The shape of a sample sort: how many levels split the items, and how finely.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "core/portable.hpp"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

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

  unsigned tile;
  unsigned capacity;         // of the block that finishes a bucket
  unsigned finishing_items;  // for each of its threads
  bool draws_apart;          // whether samples are drawn by a kernel of their own
  bool merges;               // whether the last buckets are merged before they are finished
  int level_count;
  std::array<level_plan, most_levels> levels;
};

template <class Use>
void with_finishing_shape(unsigned items, Use use) {
  items == 8 ? use(eight_each{}) : use(sixteen_each{});
}

/// The items for each thread of a partition, of which one kernel each is compiled. All fit in 64 KB.
constexpr unsigned items_per_thread(std::size_t item_size) {
  return item_size <= 8 ? 16 : item_size <= 12 ? 14 : item_size <= 16 ? 10 : 6;
}

/// Whether items are small enough to move at every level. Wider ones are better moved once, by their tags.
constexpr bool can_sample_sort(std::size_t item_size, std::size_t shared_bytes) {
  return item_size <= 40 &&
         partition_bytes(partition_threads * items_per_thread(item_size), item_size) <= shared_bytes;
}

/// A plan changes its shape above each of these counts, and its tables may then shrink.
struct size_classes {
  std::size_t small;
  std::size_t middling = 3'000'000;
  std::size_t large = std::size_t{1} << 24U;

  explicit size_classes(std::size_t multiprocessors) : small(multiprocessors * 8192) {}
};

/// Small inputs take small tiles, to keep every multiprocessor busy. Large ones have so many buckets that the
/// runs of wide items would be short, so those take double tiles, if two fit on a multiprocessor.
inline unsigned tile_for(std::size_t count, std::size_t item_size, size_classes const& limits,
                         std::size_t shared_bytes) {
  unsigned const tile = partition_threads * items_per_thread(count <= limits.small ? 32 : item_size);
  bool const doubles =
      count > limits.large && item_size > 16 && 2 * partition_bytes(2 * tile, item_size) <= shared_bytes;
  return doubles ? 2 * tile : tile;
}

/// The most that a sort may meet: so many items, in so many segments, of which none is longer than `longest`.
struct workload {
  std::size_t count;
  std::size_t segments = 1;
  std::size_t longest = count;
};

/// What the block that picks splitters needs beside its sample.
inline constexpr std::size_t survey_bytes = 10 << 10;

inline constexpr double even_fan_out = 0.8 * most_buckets;

inline levels_plan plan_levels(workload const& load, std::size_t item_size, std::size_t code_size,
                               std::size_t multiprocessors, std::size_t shared_bytes) {
  std::size_t const count = load.count;
  size_classes const limits(multiprocessors);
  levels_plan plan{};
  // Many narrow items are bound by instructions, and the rest by waiting.
  plan.finishing_items = count > limits.middling && item_size <= 8 ? 16 : 8;
  with_finishing_shape(plan.finishing_items, [&](auto shape) {
    plan.capacity = holding_capacity<decltype(shape)>(shared_bytes, item_size);
  });
  plan.tile = tile_for(count, item_size, limits, shared_bytes);
  // A third of the capacity, with 16 samples a bucket, overfills about one bucket in ten million. Small
  // inputs take small buckets too.
  double const largest_mean = plan.capacity * 0.35;
  double const last_size =
      std::clamp(static_cast<double>(count) / static_cast<double>(multiprocessors), 384.0, largest_mean);

  plan.draws_apart = load.segments == 1 && count * item_size >= std::size_t{100} << 20U;
  plan.merges = count >= 6 * multiprocessors * plan.capacity;

  double const buckets = std::max(static_cast<double>(load.longest) / last_size, 1.0);
  // Later levels get less than the full fan-out, as their segments come out uneven.
  double reach = most_buckets - 1;
  for (plan.level_count = 1; reach < buckets; ++plan.level_count) reach *= even_fan_out;
  // A few overfull buckets cost less than a third level.
  if (buckets <= 1.15 * most_buckets * most_buckets) plan.level_count = std::min(plan.level_count, 2);
  double const first_fan_out = std::min(
      std::pow(buckets, 1.0 / plan.level_count) * (plan.level_count > 1 ? 1.15 : 1), most_buckets - 1.0);
  double const later_fan_out = std::pow(buckets / first_fan_out, 1.0 / std::max(plan.level_count - 1, 1));

  std::size_t segments = load.segments;
  for (int level = 0; level < plan.level_count; ++level) {
    auto const size =
        static_cast<unsigned>(std::ceil(last_size * std::pow(later_fan_out, plan.level_count - 1 - level)));
    // What matters at the last level is that no bucket outgrows a block. A count of samples is Poisson, so
    // its square root varies alike whatever its mean.
    double const margin = std::sqrt(plan.capacity) - std::sqrt(last_size);
    unsigned const sample_step = level + 1 < plan.level_count
                                     ? size / 16
                                     : std::min(static_cast<unsigned>(margin * margin / 7.3), size / 6);
    // A segment is seldom twice the size that the level before aimed at. The fewer the samples, the sooner
    // sorted.
    std::size_t const longest =
        level == 0 ? load.longest : std::size_t{2} * plan.levels.at(level - 1).bucket_size;
    std::size_t const wanted = longest / sample_step;
    unsigned const most_samples = wanted <= two_each::most * 9 / 8 ? two_each::most
                                  : wanted <= four_each::most * 9 / 8
                                      ? four_each::most
                                      : eight_each::capacity(shared_bytes - survey_bytes, code_size);
    plan.levels.at(level) = {
        size, sample_step, most_samples, segments, count / plan.tile + segments, count / size + segments};
    segments = plan.levels.at(level).buckets;
  }
  return plan;
}

}  // namespace muster::gpu_backend
