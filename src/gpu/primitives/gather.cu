#include <algorithm>
#include <cstdint>

#include "gpu/block/move.cuh"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
/// Narrow words take more loads to keep the same bytes in flight.
template <class Word>
constexpr unsigned in_flight = sizeof(Word) == 16 ? 4 : 8;

/// Neighbouring threads take neighbouring words of the output, so stores coalesce, and so do the loads of a
/// record.
template <class Word, class Index>
__global__ void __launch_bounds__(threads)
    gather_words(previous_kernel const previous, Word const* from, Word* to, Index const* order,
                 core::live_count live, unsigned words, unsigned records_per_step) {
  previous.await();
  std::size_t const count = live.get();
  for (std::size_t first = std::size_t{blockIdx.x} * records_per_step; first < count;
       first += std::size_t{gridDim.x} * records_per_step) {
    block_move<threads, in_flight<Word>>(
        static_cast<unsigned>(::min(count - first, std::size_t{records_per_step})) * words,
        [&](unsigned i) { return from[std::size_t{order[first + i / words]} * words + i % words]; },
        [&](unsigned i, Word word) { to[first * words + i] = word; });
  }
}

}  // namespace

void gather(job const& work, core::table const& from, core::column order, core::table const& to) {
  for (int i = 0; i < to.column_count; ++i) {
    core::column const source = from.columns[i];
    with_width(move_width(source.first, to.columns[i].first, source.width), [&](auto word) {
      using word_type = decltype(word);
      auto const words = static_cast<unsigned>(source.width / sizeof word);
      unsigned const per_step = std::max(1U, threads * in_flight<word_type> / words);
      with_integers(order, [&](auto* indices) {
        launch(work, gather_words<word_type, std::decay_t<decltype(*indices)>>,
               {sweeping_blocks(work, core::divide_up(to.size(), per_step)), threads}, source.as<word_type>(),
               to.columns[i].as<word_type>(), indices, to.count, words, per_step);
      });
    });
  }
}

}  // namespace muster::gpu_backend
