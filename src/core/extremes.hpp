// The rule for extremes: each is a search for the highest rank, in which the lowest index wins a tie.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/extremes.hpp>

#include "core/data.hpp"
#include "core/encoding.hpp"
#include "core/result_image.hpp"

namespace muster::core {

using detail::extreme;
using detail::report;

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
    return what == report::key ? size_of(key.key) : records.record_size();
  }
};

template <class Code>
struct candidate {
  Code rank;
  std::size_t index;
};

/// A scalar's rank is its code, reversed for a minimum, with NaN on top either way.
template <class Code>
struct scalar_ranking {
  using code = Code;
  encoding<Code> rank;

  scalar_ranking() = default;
  scalar_ranking(detail::key key, bool minimum) {
    key.descending = key.descending != minimum;
    rank = encoding_of(key).as<Code>();
    rank.nan_code = static_cast<Code>(low_mask(code_bits(key)));
  }

  /// Ranks highest what a sort puts first, NaN or not.
  static scalar_ranking by_sort_order(detail::key key) {
    key.descending = !key.descending;
    scalar_ranking ranking;
    ranking.rank = encoding_of(key).as<Code>();
    return ranking;
  }

  /// A rank with which a scan that starts at `index` may enter that element unread. The lowest will do: the
  /// element either has it, and wins all ties, or corrects it when its turn comes.
  [[nodiscard]] MUSTER_PORTABLE code starting_rank(std::size_t /*index*/) const { return 0; }

  [[nodiscard]] MUSTER_PORTABLE bool outranks_on_tie(std::size_t /*index*/, std::size_t /*other*/) const {
    return false;
  }
};

/// A string's rank is the code of its first eight characters. The rest are read only when those tie.
struct text_ranking {
  using code = std::uint64_t;
  encoding<code> rank;
  column strings;
  std::size_t length = 0;

  text_ranking() = default;
  text_ranking(detail::key const& key, bool minimum, column values)
      : rank(unsigned_encoding(64, key.descending != minimum)), strings(values), length(key.length) {}

  [[nodiscard]] MUSTER_PORTABLE code read_at(std::byte const* text, std::size_t offset = 0) const {
    return text_bits(text, offset, length - offset < 8 ? length - offset : 8);
  }
  [[nodiscard]] MUSTER_PORTABLE code read(std::size_t index, std::size_t offset = 0) const {
    return read_at(strings.at(index), offset);
  }

  /// Ties are broken by reading the element, so its rank must be the true one.
  [[nodiscard]] MUSTER_PORTABLE code starting_rank(std::size_t index) const { return rank(read(index)); }

  [[nodiscard]] MUSTER_PORTABLE bool outranks_on_tie(std::size_t index, std::size_t other) const {
    // An empty input ties its missing first element with itself.
    for (std::size_t offset = 8; offset < length && index != other; offset += 8) {
      code const mine = read(index, offset);
      code const theirs = read(other, offset);
      if (mine != theirs || mine == 0) return rank(mine) > rank(theirs);
    }
    return false;
  }
};

/// Whether `a` is strictly more extreme than `b`. A scan in index order needs no more than this.
template <class Ranking, class Candidate>
MUSTER_PORTABLE bool outranks(Ranking const& ranking, Candidate const& a, Candidate const& b) {
  return a.rank > b.rank || (a.rank == b.rank && ranking.outranks_on_tie(a.index, b.index));
}

template <class Ranking, class Candidate>
MUSTER_PORTABLE Candidate winner(Ranking const& ranking, Candidate const& a, Candidate const& b) {
  return (a.index < b.index ? outranks(ranking, b, a) : !outranks(ranking, a, b)) ? b : a;
}

/// The same where either may be no candidate at all, which has `no_index`.
template <class Ranking, class Candidate>
MUSTER_PORTABLE Candidate winner_of_any(Ranking const& ranking, Candidate const& a, Candidate const& b) {
  if (a.index == no_index || b.index == no_index) return a.index == no_index ? b : a;
  return winner(ranking, a, b);
}

/// One key's result, given where its one or two winners are, unless `count` is zero. `value_at(search)`
/// points at a winner's value.
template <class ValueAt>
MUSTER_PORTABLE result_image extreme_result(std::size_t count, int searches, std::size_t first_winner,
                                            std::size_t value_offset, std::size_t value_size,
                                            ValueAt value_at) {
  if (count == 0) return {no_index, 0, status::empty, value_offset, value_size};
  return {searches == 1 ? first_winner : no_index, count, status::ok, value_offset, value_size, value_at(0),
          searches == 2 ? value_at(1) : nullptr};
}

}  // namespace muster::core
