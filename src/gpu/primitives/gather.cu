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
__global__ void __launch_bounds__(threads, 4)
    gather_words(previous_kernel const previous, Word const* from, Word* to, Index const* order,
                 core::live_count live, unsigned words, unsigned records_per_step) {
  // A step of several records is short enough for `small_divisor`. In a step of one, `mask` makes each
  // quotient zero.
  small_divisor const divisor(records_per_step > 1 ? words : 1);
  unsigned const mask = records_per_step > 1 ? ~0U : 0;
  previous.await();
  std::size_t const count = live.get();
  for (std::size_t first = std::size_t{blockIdx.x} * records_per_step; first < count;
       first += std::size_t{gridDim.x} * records_per_step) {
    block_move<threads, in_flight<Word>>(
        static_cast<unsigned>(::min(count - first, std::size_t{records_per_step})) * words,
        [&](unsigned i) {
          unsigned const record = divisor.quotient(i) & mask;
          return from[std::size_t{order[first + record]} * words + (i - record * words)];
        },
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
      // A small array takes a word a thread, and so more blocks.
      bool const is_small = to.size() * words <= std::size_t{threads} * work.tuned().launch.few_blocks * 2;
      unsigned const per_step = std::max(1U, threads * (is_small ? 1 : in_flight<word_type>) / words);
      with_integers(order, [&](auto* indices) {
        launch(work, gather_words<word_type, std::decay_t<decltype(*indices)>>,
               {sweeping_blocks(work, core::divide_up(to.size(), per_step)), threads}, source.as<word_type>(),
               to.columns[i].as<word_type>(), indices, to.count, words, per_step);
      });
    });
  }
}

}  // namespace muster::gpu_backend
