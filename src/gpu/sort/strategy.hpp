// Which way a sort goes. A pure function, so it is tested without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace muster::gpu_backend {

enum class sort_strategy : std::uint8_t {
  count_ranks,    ///< Compare all pairs of keys: two launches.
  merge_tags,     ///< CUB's merge sort of (key, index) tags, then a gather.
  radix_tags,     ///< CUB's radix sort of those tags, then a gather.
  radix_records,  ///< A radix sort that moves the records themselves in every pass.
};

struct sort_shape {
  std::size_t count;
  std::size_t key_words;
  int passes;                ///< Of a radix sort, at eight bits each.
  std::size_t moving_bytes;  ///< For each record in a pass of `radix_records`; zero if that cannot take them.
};

inline constexpr std::size_t most_for_count_ranks = 12'288;
inline constexpr std::size_t most_for_merge_per_pass = 16'384;

/// A merge sort's launches grow with the count, and a radix sort's with the key.
constexpr std::size_t most_for_merge(sort_shape const& shape) {
  return most_for_merge_per_pass * static_cast<std::size_t>(shape.passes) / shape.key_words;
}

inline sort_strategy choose_strategy(sort_shape const& shape) {
  if (shape.count <= most_for_count_ranks && shape.key_words == 1) return sort_strategy::count_ranks;
  // Moving a record in every pass pays while it costs less than moving a tag and then gathering.
  bool const move_records = shape.moving_bytes != 0 && (shape.moving_bytes <= 16 || shape.passes <= 4);
  if (move_records) return sort_strategy::radix_records;
  return shape.count <= most_for_merge(shape) ? sort_strategy::merge_tags : sort_strategy::radix_tags;
}

/// The counts up to which a strategy may last. Between them, the need for scratch only grows.
constexpr std::array<std::size_t, 3> strategy_limits(sort_shape const& shape) {
  return {most_for_count_ranks, most_for_merge(shape), 0xffff'ffff};
}

}  // namespace muster::gpu_backend
