#include "core/extremes.hpp"

#include <cstdint>
#include <type_traits>

#include <muster/detail/kernels/search.cuh>

#include "gpu/backend.hpp"
#include "gpu/reduce/extremes.hpp"
#include "gpu/reduce/sweep.cuh"

namespace muster::gpu_backend {
namespace {

struct long_reader : reads_one_key {
  core::long_ranking text;

  template <class Visit>
  __device__ __forceinline__ void sweep(share const& input, Visit visit) const {
    stride_over<2>(input.count, [&](unsigned i) { return text.read(input.begin + i); }, visit);
  }
};

/// `make_ranking(key, minimum)` says how one search ranks.
template <int Searches, class Reader, class MakeRanking>
void run_search(job& work, core::extreme_query const& query, key_batch const& batch, result_sink sink,
                [[maybe_unused]] Reader reader, MakeRanking make_ranking) {
  using ranking = decltype(make_ranking(query.keys[0].key, false));
  using candidate = core::candidate<typename ranking::code>;
  search_task<ranking, Reader::most_keys, Searches> task{};
  for (int k = 0; k < batch.count; ++k) {
    for (int s = 0; s < Searches; ++s)
      task.rankings[k][s] = make_ranking(query.keys[batch.first + k].key, query.seeks_minimum(s));
    task.values[k] =
        query.what == core::report::record ? work.input(query.records).columns[0] : batch.columns[k];
  }
  constexpr bool is_fused = std::is_same_v<Reader, fused_reader>;
  reduce_plan const plan =
      plan_reduction(query.records.size(), batch.columns[0].stride, work.tuned(), is_fused);
  task.state = grid_state_for(work, plan);
  if (std::size_t const partials = plan.most_blocks * Searches * batch.count;
      partials * sizeof(candidate) > sizeof task.state->partials) {
    task.block_partials = work.scratch<candidate>(partials);
  } else if (task.state != nullptr) {
    task.block_partials = reinterpret_cast<candidate*>(task.state->partials);
  }
  task.input = {batch.columns[0], query.keys[0].source.count, plan.share};
  task.sinks = search_sinks{sink,
                            static_cast<unsigned>(query.keys.size()),
                            static_cast<unsigned>(batch.first),
                            query.destination.value_offset,
                            query.value_size(query.keys[batch.first]),
                            query.what};
  if constexpr (is_fused) {
    launch_fused(work, query.keys[batch.first], &task, {plan.blocks, reduce_threads});
  } else {
    launch(work, search_shares<Reader, ranking, Searches>, {plan.blocks, reduce_threads}, task, reader);
  }
}

void search_keys(job& work, core::extreme_query const& query, result_sink sink) {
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
    if (!core::is_scalar(first)) {
      auto const ranking = [&](detail::key const& key, bool minimum) {
        return core::long_ranking(key, minimum, batch.columns[0]);
      };
      return run(long_reader{{}, ranking(first, false)}, ranking);
    }
    core::with_bits(first.type, [&](auto bits) {
      using code = core::code_for<decltype(bits)>;
      if (query.keys[batch.first].is_fused()) return run(fused_reader{}, core::ranking_of<code>);
      with_reader<decltype(bits)>(batch, [&](auto reader) { run(reader, core::ranking_of<code>); });
    });
  });
}

/// Joins the columns of the record that was `found`. One with no stride holds indices.
__global__ void __launch_bounds__(reduce_threads)
    publish_zipped(previous_kernel const previous, result<char> const* found,
                   __grid_constant__ core::table const records, std::byte* joined,
                   std::size_t const value_offset, result_sink const sink) {
  previous.await();
  std::byte* next = joined;
  for (int i = 0; i < records.column_count && found->count > 0; next += records.columns[i++].width) {
    core::column const& values = records.columns[i];
    std::byte const* const value =
        values.stride == 0 ? reinterpret_cast<std::byte const*>(&found->index) : values.at(found->index);
    for (std::size_t at = threadIdx.x; at < values.width; at += reduce_threads) next[at] = value[at];
  }
  __syncthreads();
  publish(core::extreme_result(found->count, 1, found->index, value_offset, records.record_size(),
                               [&](int /*search*/) { return joined; }),
          sink);
}

}  // namespace

void find_lowest(job& work, core::bound_key const& key, core::column values, core::column chosen) {
  // A result starts with its index, and the rest is cut off.
  result_sink const sink{chosen.first, static_cast<unsigned>(chosen.width / 4), false};
  core::extreme_query const query{{key}, key.source, core::extreme::min, core::report::key, {}};
  core::with_bits(key.key.type, [&](auto bits) {
    using code = core::code_for<decltype(bits)>;
    with_reader<decltype(bits)>(values, [&](auto reader) {
      run_search<1>(work, query, {0, 1, &values}, sink, reader, [](detail::key const& by, bool /*minimum*/) {
        return core::ranking_by_sort_order<code>(by);
      });
    });
  });
}

void find_extremes(detail::call const& call, core::extreme_query const& query) {
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    result_sink const sink = work.result(query.destination.memory);
    if (query.what != core::report::record ||
        (query.records.column_count == 1 && !detail::are_indices(query.records.columns[0])))
      return search_keys(work, query, sink);
    // The first words of a result say where the winner is.
    auto* const found = work.scratch<result<char>>(1);
    core::table records = query.records;
    for (int i = 0; i < records.column_count; ++i) {
      if (!detail::are_indices(records.columns[i]))
        records.columns[i] = work.input(query.records.only(i)).columns[0];
    }
    search_keys(work, {query.keys, query.records, query.which, core::report::key, {{}, sizeof *found}},
                {found, sizeof *found / 4, false});
    launch(work, publish_zipped, {1, reduce_threads}, found, records,
           work.scratch<std::byte>(records.record_size()), query.destination.value_offset, sink);
  });
}

}  // namespace muster::gpu_backend
