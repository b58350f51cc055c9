// Cutting sorted pieces so that the parts before the cuts are together the start of their stable merge.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "core/key_words.hpp"
#include "core/search.hpp"

namespace muster::core {

/// Whether record `a` comes before record `b` in the stable order.
inline bool precedes(std::vector<key_word> const& words, std::size_t a, std::size_t b) {
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    if (std::uint64_t const first = word->at(a), second = word->at(b); first != second) return first < second;
  }
  return a < b;
}

/// The records are sorted in pieces of `piece`. Returns where each piece's part of the first `rank` ends.
/// Each step ranks the middle of the widest stretch that is still in doubt, which settles one side of it in
/// every piece.
inline std::vector<std::size_t> cut_pieces(std::vector<key_word> const& words, std::size_t count,
                                           std::size_t piece, std::size_t rank) {
  std::size_t const pieces = divide_up(count, piece);
  std::vector<std::size_t> low(pieces);
  std::vector<std::size_t> high(pieces);
  std::vector<std::size_t> found(pieces);
  for (std::size_t p = 0; p < pieces; ++p) low[p] = p * piece, high[p] = std::min(low[p] + piece, count);
  for (;;) {
    std::size_t widest = 0;
    for (std::size_t p = 0; p < pieces; ++p)
      widest = high[p] - low[p] > high[widest] - low[widest] ? p : widest;
    if (low[widest] == high[widest]) return low;
    std::size_t const pivot = low[widest] + (high[widest] - low[widest]) / 2;
    std::size_t before = 0;
    for (std::size_t p = 0; p < pieces; ++p) {
      found[p] = partition_point(low[p], high[p], [&](std::size_t i) { return precedes(words, i, pivot); });
      before += found[p] - p * piece;
    }
    if (before < rank) ++found[widest];
    (before < rank ? low : high) = found;
  }
}

}  // namespace muster::core
