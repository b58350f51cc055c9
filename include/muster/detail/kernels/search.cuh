// Extremes in one read of the input. Each thread keeps its best candidate, each block reduces those to one,
// and the last block to finish reduces the block partials and writes the result.
#pragma once

#include <cstddef>

#include <muster/detail/kernels/grid_reduction.cuh>
#include <muster/detail/portable/ranking.hpp>

namespace muster::detail::kernels {

/// The winner among all threads' candidates, in thread 0.
template <class Ranking, class Candidate>
__device__ Candidate block_winner(Ranking const& ranking, Candidate mine) {
  return reduce_block(mine, [&](Candidate const& a, Candidate const& b) { return winner(ranking, a, b); });
}

template <class Reader, class Ranking, int Searches>
__global__ void __launch_bounds__(reduce_threads, reduce_blocks_per_multiprocessor)
    search_shares(previous_kernel const previous,
                  search_task<Ranking, Reader::most_keys, Searches> const task, Reader const reader) {
  using code = typename Ranking::code;
  using candidate = portable::candidate<code>;
  constexpr int keys = Reader::most_keys;
  __shared__ std::size_t winners[keys][Searches];
  auto const for_each_search = [&](auto visit) {
    for_each_key(reader, [&](int k) {
#pragma unroll
      for (int s = 0; s < Searches; ++s) visit(k, s, task.rankings[k][s]);
    });
  };

  // Every thread starts with the share's first element, so none needs a case for having seen nothing.
  previous.await();
  share const mine = task.input.of_block(blockIdx.x, gridDim.x);
  std::size_t const begin = mine.begin;
  code rank[keys][Searches] = {};
  unsigned position[keys][Searches] = {};
  for_each_search([&](int k, int s, Ranking const& ranking) {
    rank[k][s] = mine.total > 0 ? ranking.starting_rank(begin) : 0;
  });
  reader.sweep(mine, [&](code bits, unsigned i, int k = 0) {
#pragma unroll
    for (int s = 0; s < Searches; ++s) {
      code const next = task.rankings[k][s].rank(bits);
      if (outranks(task.rankings[k][s], candidate{next, begin + i},
                   candidate{rank[k][s], begin + position[k][s]})) {
        rank[k][s] = next;
        position[k][s] = i;
      }
    }
  });

  auto const partials = [&](int k, int s) { return task.block_partials + (k * Searches + s) * gridDim.x; };
  for_each_search([&](int k, int s, Ranking const& ranking) {
    candidate const best = block_winner(ranking, candidate{rank[k][s], begin + position[k][s]});
    if (threadIdx.x == 0) winners[k][s] = best.index;
    if (threadIdx.x == 0 && gridDim.x > 1) partials(k, s)[blockIdx.x] = best;
  });
  if (gridDim.x > 1) {
    if (!arrives_last(*task.state)) return;
    for_each_search([&](int k, int s, Ranking const& ranking) {
      candidate best = partials(k, s)[::min(threadIdx.x, gridDim.x - 1)];
      for (unsigned block = threadIdx.x + reduce_threads; block < gridDim.x; block += reduce_threads) {
        best = winner(ranking, best, partials(k, s)[block]);
      }
      best = block_winner(ranking, best);
      if (threadIdx.x == 0) winners[k][s] = best.index;
    });
  }
  __syncthreads();
  search_sinks const& out = task.sinks;
  __shared__ code computed[Searches];
  if constexpr (Reader::computes_keys) {
    if (threadIdx.x < Searches && mine.total > 0 && out.what == report::key)
      computed[threadIdx.x] = reader.at(winners[0][threadIdx.x]);
    __syncthreads();
  }
  for_each_key(reader, [&](int k) {
    auto const value_at = [&](int s) -> std::byte const* {
      if (out.what == report::index) return reinterpret_cast<std::byte const*>(&winners[k][s % Searches]);
      if (Reader::computes_keys && out.what == report::key)
        return reinterpret_cast<std::byte const*>(&computed[s % Searches]);
      return task.values[k].at(winners[k][s % Searches]);
    };
    publish(extreme_result(mine.total, Searches, winners[k][0], out.value_offset, out.value_size, value_at),
            out.all.part(out.first + k, out.count));
  });
}

}  // namespace muster::detail::kernels
