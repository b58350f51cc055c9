// Extremes in one read of the input. Each thread keeps its best candidate, each block reduces those to one,
// and the last block to finish reduces the block partials and writes the result.
#include "core/extremes.hpp"

#include <cub/block/block_reduce.cuh>

#include <cstdint>

#include "gpu/backend.hpp"
#include "gpu/reduce/extremes.hpp"
#include "gpu/reduce/sweep.cuh"

namespace muster::gpu_backend {
namespace {

struct text_reader : reads_one_key {
  core::text_ranking text;

  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    stride_over<2>(input.count, [&](unsigned i) { return text.read(input.begin + i); }, visit);
  }
};

/// `Searches` for each of `Keys` keys.
template <class Ranking, int Keys, int Searches>
struct search {
  Ranking rankings[Keys][Searches];
  core::column values[Keys];  // where a winner's value is
  core::candidate<typename Ranking::code>* block_partials;
  grid_state* state;
};

/// The results that take the winners.
struct answer {
  result_sink sink;
  unsigned count;
  unsigned first;
  std::size_t value_offset;
  std::size_t value_size;
};

/// The winner among all threads' candidates, in thread 0.
template <class Ranking, class Candidate>
__device__ Candidate block_winner(Ranking const& ranking, Candidate mine) {
  using block_reduce = cub::BlockReduce<Candidate, reduce_threads>;
  __shared__ typename block_reduce::TempStorage storage;
  Candidate const best = block_reduce(storage).Reduce(
      mine, [&](Candidate const& a, Candidate const& b) { return core::winner(ranking, a, b); });
  __syncthreads();
  return best;
}

template <class Reader, class Ranking, int Searches>
__global__ void __launch_bounds__(reduce_threads, reduce_blocks_per_multiprocessor)
    search_shares(previous_kernel const previous, shared_input const input, Reader const reader,
                  search<Ranking, Reader::most_keys, Searches> const task, answer const out) {
  using code = typename Ranking::code;
  using candidate = core::candidate<code>;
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
  share const mine = input.mine();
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
      if (core::outranks(task.rankings[k][s], candidate{next, begin + i},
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
        best = core::winner(ranking, best, partials(k, s)[block]);
      }
      best = block_winner(ranking, best);
      if (threadIdx.x == 0) winners[k][s] = best.index;
    });
  }
  __syncthreads();
  for_each_key(reader, [&](int k) {
    auto const value_at = [&](int s) { return task.values[k].at(winners[k][s % Searches]); };
    publish(
        core::extreme_result(mine.total, Searches, winners[k][0], out.value_offset, out.value_size, value_at),
        out.sink.part(out.first + k, out.count));
  });
}

/// `make_ranking(key, minimum)` says how one search ranks.
template <int Searches, class Reader, class MakeRanking>
void run_search(job& work, core::extreme_query const& query, key_batch const& batch, result_sink sink,
                Reader reader, MakeRanking make_ranking) {
  using ranking = decltype(make_ranking(query.keys[0].key, false));
  using candidate = core::candidate<typename ranking::code>;
  search<ranking, Reader::most_keys, Searches> task{};
  for (int k = 0; k < batch.count; ++k) {
    for (int s = 0; s < Searches; ++s)
      task.rankings[k][s] = make_ranking(query.keys[batch.first + k].key, query.seeks_minimum(s));
    task.values[k] =
        query.what == core::report::key ? batch.columns[k] : work.input(query.records).columns[0];
  }
  reduce_plan const plan = plan_reduction(query.records.size(), batch.columns[0].stride, work.tuned());
  task.state = grid_state_for(work, plan);
  if (std::size_t const partials = plan.most_blocks * Searches * batch.count;
      partials * sizeof(candidate) > sizeof task.state->partials) {
    task.block_partials = work.scratch<candidate>(partials);
  } else if (task.state != nullptr) {
    task.block_partials = reinterpret_cast<candidate*>(task.state->partials);
  }
  answer const out{sink, static_cast<unsigned>(query.keys.size()), static_cast<unsigned>(batch.first),
                   query.destination.value_offset, query.value_size(query.keys[batch.first])};
  launch(work, search_shares<Reader, ranking, Searches>, {plan.blocks, reduce_threads},
         {batch.columns[0], query.records.count, plan.share}, reader, task, out);
}

}  // namespace

void find_lowest(job& work, core::bound_key const& key, core::column values, core::column chosen) {
  // A result starts with its index, and the rest is cut off.
  result_sink const sink{chosen.first, static_cast<unsigned>(chosen.width / 4), false};
  core::extreme_query const query{{key}, key.source, core::extreme::min, core::report::key, {}};
  core::with_bits(key.key.type, [&](auto bits) {
    using ranking = core::scalar_ranking<core::code_for<decltype(bits)>>;
    with_reader<decltype(bits)>(values, [&](auto reader) {
      run_search<1>(work, query, {0, 1, &values}, sink, reader,
                    [](detail::key const& by, bool /*minimum*/) { return ranking::by_sort_order(by); });
    });
  });
}

void find_extremes(detail::call const& call, core::extreme_query const& query) {
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    result_sink const sink = work.result(query.destination.memory);
    auto const most = [](core::scalar /*type*/) { return std::size_t{most_keys_together}; };
    for_each_batch(work, query.keys, most, [&](key_batch const& batch) {
      auto const run = [&](auto reader, auto make_ranking) {
        // Only `bounds` has several keys.
        if constexpr (decltype(reader)::most_keys == 1) {
          if (query.searches() == 1) return run_search<1>(work, query, batch, sink, reader, make_ranking);
        }
        run_search<2>(work, query, batch, sink, reader, make_ranking);
      };
      detail::key const& first = query.keys[batch.first].key;
      if (first.type == core::scalar::text) {
        auto const ranking = [&](detail::key const& key, bool minimum) {
          return core::text_ranking(key, minimum, batch.columns[0]);
        };
        return run(text_reader{{}, ranking(first, false)}, ranking);
      }
      core::with_bits(first.type, [&](auto bits) {
        using ranking = core::scalar_ranking<core::code_for<decltype(bits)>>;
        with_reader<decltype(bits)>(batch, [&](auto reader) {
          run(reader, [](detail::key const& key, bool minimum) { return ranking(key, minimum); });
        });
      });
    });
  });
}

}  // namespace muster::gpu_backend
