// The rule for extremes: each is a search for the highest rank, in which the lowest index wins a tie.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/portable/encoding.hpp>
#include <muster/detail/portable/result_image.hpp>

namespace muster::detail {
inline namespace portable {

/// What a result holds of each winner.
enum class report : std::uint8_t { key, record, index };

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

  /// A rank with which a scan that starts at `index` may enter that element unread. The lowest will do: the
  /// element either has it, and wins all ties, or corrects it when its turn comes.
  [[nodiscard]] MUSTER_PORTABLE code starting_rank(std::size_t /*index*/) const { return 0; }

  [[nodiscard]] MUSTER_PORTABLE bool outranks_on_tie(std::size_t /*index*/, std::size_t /*other*/) const {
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

}  // namespace portable
}  // namespace muster::detail
