// Small sorts are bound by launches, not by work. So this one does n^2 comparisons to get by with two
// launches: a record's place is the number of keys that precede its own, and the whole GPU counts them at
// once.
#include <cub/warp/warp_reduce.cuh>

#include <cstdint>

#include "core/formats.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/encode.hpp"
#include "gpu/sort/move.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 128;
constexpr unsigned warps = threads / warp_size;
constexpr unsigned records_per_warp = 4;

template <class Code>
__global__ void __launch_bounds__(threads) place_by_rank(Code const* codes, record_move const records) {
  using warp_reduce = cub::WarpReduce<unsigned>;
  __shared__ typename warp_reduce::TempStorage storage[warps];
  auto const count = static_cast<unsigned>(records.count);
  unsigned const warp = threadIdx.x / warp_size;
  unsigned const lane = threadIdx.x % warp_size;
  unsigned const first = (blockIdx.x * warps + warp) * records_per_warp;
  await_previous_kernel();
  if (first >= count) return;

  Code mine[records_per_warp];
  unsigned rank[records_per_warp] = {};
#pragma unroll
  for (unsigned k = 0; k < records_per_warp; ++k) mine[k] = codes[::min(first + k, count - 1)];

  // An equal key precedes only from an earlier position. Only the step that covers the warp's own records has
  // to compare positions.
  auto const count_while = [&](unsigned& i, unsigned end, auto precedes) {
#pragma unroll 8
    for (; i < end; i += warp_size) {
      Code const other = codes[i];
#pragma unroll
      for (unsigned k = 0; k < records_per_warp; ++k) rank[k] += precedes(other, k) ? 1 : 0;
    }
  };
  unsigned i = lane;
  count_while(i, first, [&](Code other, unsigned k) { return other <= mine[k]; });
  count_while(i, ::min(first + records_per_warp, count),
              [&](Code other, unsigned k) { return other < mine[k] || (other == mine[k] && i < first + k); });
  count_while(i, count, [&](Code other, unsigned k) { return other < mine[k]; });

  // A quarter of the warp moves each record.
  constexpr unsigned movers = warp_size / records_per_warp;
  unsigned place = 0;
#pragma unroll
  for (unsigned k = 0; k < records_per_warp; ++k) {
    unsigned const total = __shfl_sync(~0U, warp_reduce(storage[warp]).Sum(rank[k]), 0);
    if (k == lane / movers) place = total;
  }
  unsigned const index = first + lane / movers;
  if (index >= count) return;
  std::byte* const to = records.to + place * records.size;
  if (records.from == nullptr) {
    if (lane % movers < records.size / 4)
      reinterpret_cast<unsigned*>(to)[lane % movers] = lane % movers == 0 ? index : 0;
    return;
  }
  with_width(move_width(records.from, records.to, records.size), [&](auto word) {
    auto const* const from = reinterpret_cast<decltype(word) const*>(records.from + index * records.size);
    for (std::size_t w = lane % movers; w < records.size / sizeof word; w += movers) {
      reinterpret_cast<decltype(word)*>(to)[w] = from[w];
    }
  });
}

}  // namespace

void sort_by_counting_ranks(job& work, sort_task const& task) {
  core::with_word(task.words.front().bits > 32, [&](auto code) {
    record_move records = task.records;
    auto* const codes = work.scratch<decltype(code)>(records.count);
    records.from = encode_first_word(work, task, codes, static_cast<std::uint32_t*>(nullptr));
    launch(work, place_by_rank<decltype(code)>,
           {core::divide_up(records.count, warps * records_per_warp), threads}, codes, records);
  });
}

}  // namespace muster::gpu_backend
