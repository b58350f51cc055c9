// Extremes in one read of the input. Each thread keeps its leader, each block reduces those to one, and the
// last block to finish reduces the blocks' leaders and writes the result.
#include "core/extremes.hpp"

#include <cub/block/block_reduce.cuh>

#include <cstdint>

#include "gpu/backend.hpp"
#include "gpu/reduce/sweep.cuh"

namespace muster::gpu_backend {
namespace {

struct text_reader {
  core::text_ranking text;

  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    stride_over<2>(input.count, [&](unsigned i) { return text.read(input.begin + i); }, visit);
  }
};

template <class Ranking, int Searches>
struct search {
  using candidate = core::candidate<typename Ranking::code>;

  Ranking rankings[Searches];
  candidate* block_leaders;  // `Searches` for each block
  meeting_place* meeting;
};

/// Where a winner's value is, and the result that takes it.
struct answer {
  core::column values;
  core::result_image blank;
  result_sink sink;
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
    find_extremes(shared_input const input, Reader const reader, search<Ranking, Searches> const task,
                  answer const out) {
  using code = typename Ranking::code;
  using candidate = core::candidate<code>;
  __shared__ std::size_t winners[Searches];

  // Every thread starts with the share's first element, so none needs a case for having seen nothing.
  await_previous_kernel();
  share const mine = input.mine();
  std::size_t const begin = mine.begin;
  code rank[Searches];
  unsigned position[Searches] = {};
#pragma unroll
  for (int s = 0; s < Searches; ++s) rank[s] = mine.total > 0 ? task.rankings[s].starting_rank(begin) : 0;
  reader.sweep(mine, [&](code bits, unsigned i) {
#pragma unroll
    for (int s = 0; s < Searches; ++s) {
      code const next = task.rankings[s].rank(bits);
      if (core::outranks(task.rankings[s], candidate{next, begin + i},
                         candidate{rank[s], begin + position[s]})) {
        rank[s] = next;
        position[s] = i;
      }
    }
  });
  candidate best[Searches];
#pragma unroll
  for (int s = 0; s < Searches; ++s)
    best[s] = block_winner(task.rankings[s], candidate{rank[s], begin + position[s]});

  if (gridDim.x > 1) {
#pragma unroll
    for (int s = 0; s < Searches; ++s) {
      if (threadIdx.x == 0) task.block_leaders[blockIdx.x * Searches + s] = best[s];
    }
    if (!arrives_last(*task.meeting)) return;
#pragma unroll
    for (int s = 0; s < Searches; ++s) {
      best[s] = task.block_leaders[::min(threadIdx.x, gridDim.x - 1) * Searches + s];
      for (unsigned block = threadIdx.x + reduce_threads; block < gridDim.x; block += reduce_threads) {
        best[s] = core::winner(task.rankings[s], best[s], task.block_leaders[block * Searches + s]);
      }
      best[s] = block_winner(task.rankings[s], best[s]);
    }
  }

#pragma unroll
  for (int s = 0; s < Searches; ++s) {
    if (threadIdx.x == 0) winners[s] = best[s].index;
  }
  __syncthreads();
  core::result_image image = out.blank;
  image.count = mine.total;
  image.status = mine.total > 0 ? status::ok : status::empty;
  if (mine.total > 0) {
    image.first_part = out.values.at(winners[0]);
    if (Searches == 1) image.index = winners[0];
    if (Searches == 2) image.second_part = out.values.at(winners[Searches - 1]);
  }
  publish(image, out.sink);
}

template <class Reader, class MakeRanking>
void run_search(job& work, core::extreme_query const& query, core::column keys, Reader reader,
                MakeRanking ranking) {
  using ranking_type = decltype(ranking(false));
  std::size_t const count = query.records.count;
  core::column const values = query.what == core::report::key
                                  ? keys
                                  : core::column{work.input(query.records), query.records.element_size};
  answer const out{values, core::blank_result(query), work.result(query.destination.memory)};
  reduce_plan const plan = plan_reduction(work, keys, count);

  auto const run = [&](auto task) {
    using candidate = core::candidate<typename ranking_type::code>;
    task.meeting = meeting_place_for(work, plan);
    if (std::size_t const leaders = plan.most_blocks * query.searches();
        leaders * sizeof(candidate) > sizeof task.meeting->leaders) {
      task.block_leaders = work.scratch<candidate>(leaders);
    } else if (task.meeting != nullptr) {
      task.block_leaders = reinterpret_cast<candidate*>(task.meeting->leaders);
    }
    constexpr int searches = sizeof task.rankings / sizeof(ranking_type);
    launch(work, find_extremes<Reader, ranking_type, searches>, {plan.blocks, reduce_threads},
           {keys, query.records.live, plan.share}, reader, task, out);
  };
  if (query.searches() == 2)
    return run(search<ranking_type, 2>{{ranking(true), ranking(false)}, nullptr, nullptr});
  run(search<ranking_type, 1>{{ranking(query.seeks_minimum(0))}, nullptr, nullptr});
}

}  // namespace

void find_extreme(detail::call const& call, core::extreme_query const& query) {
  detail::key const& key = query.key.key;
  job::run(call, [&](job& work) {
    core::column const keys = work.column(query.key);
    if (key.type == core::scalar::text) {
      auto const ranking = [&](bool minimum) { return core::text_ranking(key, minimum, keys); };
      return run_search(work, query, keys, text_reader{ranking(false)}, ranking);
    }
    core::with_bits(key.type, [&](auto bits) {
      using ranking = core::scalar_ranking<core::code_for<decltype(bits)>>;
      with_reader<decltype(bits)>(keys, [&](auto reader) {
        run_search(work, query, keys, reader, [&](bool minimum) { return ranking(key, minimum); });
      });
    });
  });
}

}  // namespace muster::gpu_backend
