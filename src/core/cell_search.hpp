// Where a cell starts among records that are sorted by an integer key.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/encoding.hpp"

namespace muster::core {

/// A binary search that settles the answer's bits from the highest: it sets each if the key before that
/// position is below the cell. Every back end follows those steps, so even records out of order have one
/// answer, and it never falls as the cell rises.
template <class Bits>
class cell_search {
 public:
  using code = code_for<Bits>;

  cell_search(detail::key const& key, column values)
      : values_(values),
        encode_(encoding_of(key).as<code>()),
        is_aligned_(common_alignment(values.first, values.stride) >= sizeof(Bits)) {}

  [[nodiscard]] MUSTER_PORTABLE std::byte const* address_of(std::size_t index) const {
    return values_.at(index);
  }

  [[nodiscard]] MUSTER_PORTABLE code load(std::size_t index) const {
    return is_aligned_ ? load_aligned<Bits>(address_of(index)) : load_unaligned<Bits>(address_of(index));
  }

  [[nodiscard]] MUSTER_PORTABLE bool is_below(code loaded, std::size_t cell) const {
    // A key is negative if its code is below that of zero.
    code const key = (loaded & encode_.magnitude_mask) ^ encode_.flip;
    return key < encode_.flip || key - encode_.flip < cell;
  }

  /// The first of `cells` that the key is below, or `cells`.
  [[nodiscard]] MUSTER_PORTABLE std::size_t first_above(code loaded, std::size_t cells) const {
    code const key = (loaded & encode_.magnitude_mask) ^ encode_.flip;
    return key < encode_.flip ? 0 : key - encode_.flip < cells ? std::size_t{key - encode_.flip} + 1 : cells;
  }

  /// The number of the first `count` records whose key is below `cell`.
  [[nodiscard]] std::size_t start_of(std::size_t cell, std::size_t count) const {
    std::size_t start = 0;
    for (int bit = bit_width(count) - 1; bit >= 0; --bit) {
      std::size_t const next = start | std::size_t{1} << bit;
      if (next <= count && is_below(load(next - 1), cell)) start = next;
    }
    return start;
  }

 private:
  column values_;
  encoding<code> encode_;
  bool is_aligned_;
};

}  // namespace muster::core
