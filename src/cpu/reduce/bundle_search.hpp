// The place of the first highest rank in each of many tiny segments, with no branch on a rank or a length.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/segments.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

/// From the bundle's start. That of an empty segment means nothing.
using bundle_places = std::array<std::int32_t, segment_bundle::most>;

/// One lane searches each row.
template <class Bits>
void search_rows(Bits const* ranks, std::size_t rows, std::size_t length, std::int32_t* places) {
  constexpr std::size_t lanes = segment_bundle::row_lanes;
  for (std::size_t row = 0; row < rows; row += lanes) {
    Bits highest[lanes] = {};
    Bits step[lanes] = {};
    for (std::size_t i = 0; i < length; ++i) {
#pragma omp simd
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        Bits const rank = ranks[(row + lane) * length + i];
        step[lane] = rank > highest[lane] ? static_cast<Bits>(i) : step[lane];
        highest[lane] = std::max(highest[lane], rank);
      }
    }
#pragma omp simd
    for (std::size_t lane = 0; lane < lanes; ++lane)
      places[row + lane] = static_cast<std::int32_t>(row + lane) * static_cast<std::int32_t>(length) +
                           static_cast<std::int32_t>(step[lane]);
  }
}

/// A sparse table, as for range maximum queries. Each level holds the highest rank of a window from each
/// place, and windows are 1, 4 or 16 wide. Four of them, which may overlap, cover a segment of up to four
/// times their width. So each level narrows a segment to the first window that holds its highest rank.
template <class Bits>
class sparse_table {
 public:
  sparse_table(batch<Bits> keys, core::encoding<Bits> rank) : count_(keys.count) {
    encode_all(keys, rank, levels_[0]);
    std::fill_n(levels_[0] + count_, padding, 0);
  }

  [[nodiscard]] Bits const* ranks() const { return levels_[0]; }

  void search(segment_bundle const& bundle, std::int32_t* places) {
    int level = 0;
    for (; bundle.longest > 4U * width_of(level); ++level) widen(level);
    bundle_places ends;
    for (std::size_t s = 0; s < bundle.count; ++s) places[s] = bundle.cuts[s], ends[s] = bundle.cuts[s + 1];
    for (; level >= 0; --level) narrow(level, bundle.count, places, ends.data());
  }

 private:
  static constexpr int level_count = 3;
  static constexpr std::size_t padding = 32;  // zeros, for windows that pass the end
  static constexpr int width_of(int level) { return 1 << (2 * level); }
  static_assert(segment_bundle::longest_segment <= 1U << (2 * level_count));

  void widen(int level) {
    std::size_t const count = core::round_up(count_, 16);
    vectorised([count, width = width_of(level), from = levels_[level], to = levels_[level + 1]] {
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i)
        to[i] =
            std::max(std::max(from[i], from[i + width]), std::max(from[i + 2 * width], from[i + 3 * width]));
    });
    std::fill_n(levels_[level + 1] + count, padding / 2, 0);
  }

  void narrow(int level, std::size_t segments, std::int32_t* begins, std::int32_t* ends) const {
    vectorised([=, width = width_of(level), highest = levels_[level]] {
      for (std::size_t s = 0; s < segments; ++s) {
        std::int32_t const begin = begins[s];
        std::int32_t const furthest = std::max(ends[s] - begin - width, 0);
        Bits so_far[4] = {highest[begin]};
#pragma GCC unroll 3
        for (int k = 1; k < 4; ++k)
          so_far[k] = std::max(so_far[k - 1], highest[begin + std::min(k * width, furthest)]);
        int const passed = (so_far[0] < so_far[3]) + (so_far[1] < so_far[3]) + (so_far[2] < so_far[3]);
        begins[s] = begin + std::min(passed * width, furthest);
        ends[s] = std::min(ends[s], begins[s] + width);
      }
    });
  }

  alignas(64) Bits levels_[level_count][segment_bundle::most + padding];
  std::size_t count_;
};

template <class Bits>
void search_bundle(batch<Bits> keys, core::encoding<Bits> rank, segment_bundle const& bundle,
                   std::int32_t* places) {
  sparse_table<Bits> table(keys, rank);
  if (!bundle.fills_row_lanes) return table.search(bundle, places);
  vectorised([=, ranks = table.ranks(), rows = bundle.count, length = bundle.longest] {
    search_rows(ranks, rows, length, places);
  });
}

}  // namespace muster::cpu_backend
