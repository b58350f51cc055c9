// The rules for segments: which offsets are sound, and how work on segments of any shape is shared out
// evenly.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/portable.hpp"

namespace muster::core {

struct segment_table {
  /// What a segment costs beyond its elements, counted in elements.
  static constexpr std::size_t overhead = 12;

  std::byte const* offsets = nullptr;  // null for rows
  bool is_wide = false;
  std::size_t row_length = 0;
  live_count count;
  std::size_t limit = 0;  // for any offset. A negative one reads as more than that.

  /// Where a segment begins, and the one before it ends.
  [[nodiscard]] MUSTER_PORTABLE std::size_t operator[](std::size_t segment) const {
    if (offsets == nullptr) return segment * row_length;
    return is_wide ? load_aligned<std::uint64_t>(address_of(segment))
                   : load_aligned<std::uint32_t>(address_of(segment));
  }
  [[nodiscard]] MUSTER_PORTABLE std::byte const* address_of(std::size_t segment) const {
    return offsets + (is_wide ? 8 : 4) * segment;
  }

  /// Of one offset, and so from zero to `count` inclusive.
  [[nodiscard]] MUSTER_PORTABLE bool is_sound(std::size_t index) const {
    std::size_t const offset = (*this)[index];
    return offset <= limit && (*this)[index > 0 ? index - 1 : 0] <= offset;
  }

  /// A segment's start on the merge path, which lists each segment's elements and then its overhead. Equal
  /// stretches of that path take about equally long, whether they hold many empty segments or part of a huge
  /// one.
  [[nodiscard]] MUSTER_PORTABLE std::size_t cost_before(std::size_t segment) const {
    return (*this)[segment] + overhead * segment;
  }

  [[nodiscard]] MUSTER_PORTABLE std::size_t most_cost() const { return limit + overhead * count.capacity; }
  [[nodiscard]] std::size_t shortest_possible() const { return offsets == nullptr ? row_length : 0; }
  [[nodiscard]] std::size_t longest_possible() const { return offsets == nullptr ? row_length : limit; }
};

/// Segments as the dispatcher hands them over. Their offsets have not been checked.
struct segment_list {
  array offsets;  // empty for rows
  segment_table table;
};

inline segment_table table_of_rows(std::size_t count, std::size_t length) {
  return {nullptr, false, length, {count}, count * length};
}

/// What came of a call on segments.
enum class segment_outcome : std::uint8_t { done, bad_offsets, overflow };

}  // namespace muster::core
