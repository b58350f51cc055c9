// A search for extremes, and how it ranks each kind of key.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/portable/ranking.hpp>
#include <muster/extremes.hpp>

#include "core/data.hpp"
#include "core/encoding.hpp"

namespace muster::core {

using detail::extreme;

struct extreme_query {
  key_list keys;
  array records;
  extreme which;
  report what;
  result_slot destination;

  /// One search, or two: the minimum, then the maximum.
  [[nodiscard]] int searches() const { return which == extreme::both ? 2 : 1; }
  [[nodiscard]] bool seeks_minimum(int search) const { return which != extreme::max && search == 0; }
  [[nodiscard]] std::size_t value_size(bound_key const& key) const {
    if (what == report::index) return sizeof(std::size_t);
    return what == report::key ? size_of(key.key) : records.record_size();
  }
};

template <class Code>
scalar_ranking<Code> ranking_of(detail::key key, bool minimum) {
  key.descending = key.descending != minimum;
  encoding<Code> rank = encoding_of(key).as<Code>();
  rank.nan_code = static_cast<Code>(low_mask(code_bits(key)));
  return {rank};
}

/// Ranks highest what a sort puts first, NaN or not.
template <class Code>
scalar_ranking<Code> ranking_by_sort_order(detail::key key) {
  key.descending = !key.descending;
  return {encoding_of(key).as<Code>()};
}

/// The rank of a string, an array of bytes or a 128-bit integer is the code of its eight most significant
/// bytes. The rest are read only when those tie.
struct long_ranking {
  using code = std::uint64_t;
  encoding<code> rank;
  column values;
  std::size_t length = 0;  // in bytes
  bool is_text = false;
  bool is_integer = false;
  bool has_aligned_words = false;
  code sign = 0;

  long_ranking() = default;
  long_ranking(detail::key const& key, bool minimum, column keys)
      : rank(unsigned_encoding(64, key.descending != minimum)),
        values(keys),
        length(size_of(key)),
        is_text(key.type == scalar::text),
        is_integer(key.is_wide_integer),
        has_aligned_words(common_alignment(keys.first, keys.stride | length) >= 8),
        sign(key.type == scalar::int64 ? code{1} << 63U : 0) {}

  /// The eight bytes that follow the `offset` most significant, or those that are left.
  [[nodiscard]] MUSTER_PORTABLE code read_at(std::byte const* key, std::size_t offset = 0) const {
    std::size_t const size = length - offset < 8 ? length - offset : 8;
    if (is_text) return text_bits(key, offset, size);
    std::byte const* const first = key + (is_integer ? 8 - offset : offset);
    code const word = has_aligned_words ? load_aligned<code>(first) : load_bytes(first, size);
    return is_integer ? word ^ (offset == 0 ? sign : 0) : reverse_bytes(word);
  }
  [[nodiscard]] MUSTER_PORTABLE code read(std::size_t index, std::size_t offset = 0) const {
    return read_at(values.at(index), offset);
  }

  /// Ties are broken by reading the element, so its rank must be the true one.
  [[nodiscard]] MUSTER_PORTABLE code starting_rank(std::size_t index) const { return rank(read(index)); }

  [[nodiscard]] MUSTER_PORTABLE bool outranks_on_tie(std::size_t index, std::size_t other) const {
    // An empty input ties its missing first element with itself.
    for (std::size_t offset = 8; offset < length && index != other; offset += 8) {
      code const mine = read(index, offset);
      code const theirs = read(other, offset);
      if (mine != theirs || (is_text && mine == 0)) return rank(mine) > rank(theirs);
    }
    return false;
  }
};

}  // namespace muster::core
