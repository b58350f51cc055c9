// Merges sorted pieces on all threads. Each takes a stretch of the output, which is one run of every piece.
#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/key_words.hpp"
#include "core/parallel.hpp"
#include "core/search.hpp"
#include "cpu/backend.hpp"
#include "cpu/sort/merger.hpp"

namespace muster::cpu_backend {
namespace {

/// The records are sorted in pieces of `piece`. Returns where each piece's part of the first `rank` ends.
/// Each step ranks the middle of the widest stretch that is still in doubt, which decides one side of it in
/// every piece.
std::vector<std::size_t> cut_pieces(std::vector<core::key_word> const& words, std::size_t count,
                                    std::size_t piece, std::size_t rank) {
  std::size_t const pieces = core::divide_up(count, piece);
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
      found[p] = core::partition_point(low[p], high[p], [&](std::size_t i) {
        return core::precedes(words.data(), words.size(), i, pivot);
      });
      before += found[p] - p * piece;
    }
    if (before < rank) ++found[widest];
    (before < rank ? low : high) = found;
  }
}

}  // namespace

void merge_pieces(core::array const& input, std::size_t piece, core::array const& output,
                  core::key_list const& keys) {
  std::vector<core::key_word> const words = core::pack_keys(keys, core::columns_in(input.columns[0], keys));
  std::size_t const threads = core::threads_for(input.size());
  auto const begin_of = [&](std::size_t share) { return core::share_begin(input.size(), threads, share); };
  std::vector<std::vector<std::size_t>> cuts(threads + 1);
  core::run_tasks(threads, threads + 1, [&](std::size_t /*thread*/, std::size_t share) {
    cuts[share] = cut_pieces(words, input.size(), piece, begin_of(share));
  });
  // Nothing may fail once the output is half written.
  std::vector mergers(threads, run_merger(cuts.front().size()));
  core::run_tasks(threads, threads, [&](std::size_t /*thread*/, std::size_t share) {
    mergers[share].merge(input.columns[0], words, cuts[share].data(), cuts[share + 1].data(),
                         output.columns[0].at(begin_of(share)));
  });
}

}  // namespace muster::cpu_backend
