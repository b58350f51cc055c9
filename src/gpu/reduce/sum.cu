// Exact sums in one read of the input. Blocks add integers into one fixed-point total, so the order in which
// they finish cannot matter.
#include <algorithm>
#include <cstdint>

#include "core/fixed_point.hpp"
#include "gpu/backend.hpp"
#include "gpu/block/superaccumulator.cuh"
#include "gpu/reduce/sweep.cuh"

namespace muster::gpu_backend {
namespace {

/// Where the sums go: to results, or as their words if `value_offset` is zero.
struct sum_sinks {
  result_sink all;
  unsigned count;
  unsigned first;
  std::size_t value_offset;
};

/// Thread `i` of each block carries word `i` of each total.
template <class Format, class Reader>
__global__ void __launch_bounds__(reduce_threads, reduce_blocks_per_multiprocessor)
    sum_exactly(previous_kernel const previous, shared_input const input, Reader const reader,
                grid_state* state, sum_sinks const sinks) {
  using total = core::fixed_point<typename Format::total>;
  extern __shared__ __align__(16) std::byte memory[];
  __shared__ std::int64_t words[total::word_count];
  __shared__ std::uint64_t bits;
  __shared__ status outcome;

  block_accumulator<Format> accumulators[Reader::most_keys];
  for_each_key(reader, [&](int k) {
    accumulators[k].start(reinterpret_cast<typename block_accumulator<Format>::storage*>(memory)[k]);
  });
  __syncthreads();
  previous.await();
  share const mine = input.mine();
  reader.sweep(mine, [&](typename Format::bits value, unsigned /*position*/, int k = 0) {
    accumulators[k].add(value);
  });
  std::int64_t word[Reader::most_keys] = {};
  for_each_key(reader, [&](int k) { word[k] = accumulators[k].finish(); });

  bool const has_word = threadIdx.x < total::word_count;
  if (gridDim.x > 1) {
    for_each_key(reader, [&](int k) {
      if (has_word && word[k] != 0)
        atomicAdd(&state->words[k][threadIdx.x], static_cast<unsigned long long>(word[k]));
    });
    if (!arrives_last(*state)) return;
    for_each_key(reader, [&](int k) {
      if (has_word) word[k] = static_cast<std::int64_t>(cuda::std::exchange(state->words[k][threadIdx.x], 0));
    });
  }
  if (sinks.value_offset == 0) {
    if (has_word) sinks.all.write_pair(threadIdx.x, static_cast<std::uint64_t>(word[0]));
    return;
  }
  for_each_key(reader, [&](int k) {
    if (has_word) words[threadIdx.x] = word[k];
    __syncthreads();
    if (threadIdx.x == 0) outcome = total(words).finish(bits);
    __syncthreads();
    publish(core::sum_result<typename Format::total>(mine.total, outcome, sinks.value_offset, bits),
            sinks.all.part(sinks.first + k, sinks.count));
  });
}

std::size_t accumulator_bytes(core::scalar type) {
  return core::with_format(
      type, [](auto format) { return sizeof(typename block_accumulator<decltype(format)>::storage); });
}

}  // namespace

void write_sums(detail::call const& call, core::key_list const& keys, core::result_slot const& destination) {
  core::array const& records = keys.front().source;
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    result_sink const sink = work.result(destination.memory);
    auto const fitting = [&](core::scalar type) {
      return std::min<std::size_t>(
          work.tuned().shared_bytes / reduce_blocks_per_multiprocessor / accumulator_bytes(type),
          most_keys_together);
    };
    for_each_batch(work, keys, fitting, [&](key_batch const& batch) {
      reduce_plan const plan = plan_reduction(records.size(), batch.columns[0].stride, work.tuned());
      grid_state* const state = grid_state_for(work, plan);
      core::scalar const type = keys[batch.first].key.type;
      sum_sinks const sinks{sink, static_cast<unsigned>(keys.size()), static_cast<unsigned>(batch.first),
                            destination.value_offset};
      core::with_format(type, [&](auto format) {
        using layout = decltype(format);
        with_reader<typename layout::bits>(batch, [&](auto reader) {
          launch(work, sum_exactly<layout, decltype(reader)>,
                 {plan.blocks, reduce_threads, batch.count * accumulator_bytes(type)},
                 {batch.columns[0], records.count, plan.share}, reader, state, sinks);
        });
      });
    });
  });
}

void sum_words(detail::call const& call, core::bound_key const& key, std::int64_t* words) {
  std::size_t const count = core::with_format(
      key.key.type, [](auto format) { return detail::sum_words<typename decltype(format)::total>; });
  write_sums(call, {key}, {{words, 1, count * sizeof *words}, 0});
}

}  // namespace muster::gpu_backend
