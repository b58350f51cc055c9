#include "gpu/sort/gather.hpp"

#include <algorithm>
#include <cstdint>

#include "gpu/runtime/launch.cuh"
#include "gpu/sort/move.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned in_flight = 4;

/// Neighbouring threads take neighbouring words of the output, so stores coalesce, and so do the loads of a
/// record.
template <class Word, class Index>
__global__ void __launch_bounds__(threads)
    gather_words(Word const* from, Word* to, Index const* order, std::size_t count, unsigned words_per_record,
                 unsigned records_per_block, unsigned const* veto) {
  await_previous_kernel();
  if (veto != nullptr && *veto > 0) return;
  std::size_t const first = std::size_t{blockIdx.x} * records_per_block;
  auto const records =
      static_cast<unsigned>(count - first < records_per_block ? count - first : records_per_block);
  block_move<threads, in_flight>(
      records * words_per_record,
      [&](unsigned i) {
        return from[std::size_t{order[first + i / words_per_record]} * words_per_record +
                    i % words_per_record];
      },
      [&](unsigned i, Word word) { to[first * words_per_record + i] = word; });
}

}  // namespace

template <class Index>
void gather(job const& work, record_move const& records, Index const* order, unsigned const* veto) {
  with_width(move_width(records.from, records.to, records.size), [&](auto word) {
    using word_type = decltype(word);
    auto const words = static_cast<unsigned>(records.size / sizeof word);
    unsigned const per_block = std::max(1U, threads * in_flight / words);
    launch(work, gather_words<word_type, Index>, {core::divide_up(records.count, per_block), threads},
           reinterpret_cast<word_type const*>(records.from), reinterpret_cast<word_type*>(records.to), order,
           records.count, words, per_block, veto);
  });
}

template void gather(job const&, record_move const&, std::uint32_t const*, unsigned const*);
template void gather(job const&, record_move const&, std::uint64_t const*, unsigned const*);

}  // namespace muster::gpu_backend
