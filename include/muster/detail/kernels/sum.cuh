// Exact sums in one read of the input. Blocks add integers into one fixed-point total, so the order in which
// they finish cannot matter.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/kernels/superaccumulator.cuh>

namespace muster::detail::kernels {

/// Thread `i` of each block carries word `i` of each total.
template <class Format, class Reader>
__global__ void __launch_bounds__(reduce_threads, reduce_blocks_per_multiprocessor)
    sum_exactly(previous_kernel const previous, sum_task const task, Reader const reader) {
  using total = sum_of_format<Format>;
  extern __shared__ __align__(16) std::byte accumulator_tables[];
  __shared__ std::int64_t words[total::word_count];
  __shared__ std::uint64_t bits;
  __shared__ status outcome;

  block_accumulator<Format> accumulators[Reader::most_keys];
  for_each_key(reader, [&](int k) {
    accumulators[k].start(
        reinterpret_cast<typename block_accumulator<Format>::storage*>(accumulator_tables)[k]);
  });
  __syncthreads();
  previous.await();
  share const mine = task.input.of_block(blockIdx.x, gridDim.x);
  reader.sweep(mine, [&](typename Format::bits value, unsigned /*position*/, int k = 0) {
    accumulators[k].add(value);
  });
  std::int64_t word[Reader::most_keys] = {};
  for_each_key(reader, [&](int k) { word[k] = accumulators[k].finish(); });

  bool const has_word = threadIdx.x < total::word_count;
  auto const in_grid = [&](int k) { return &task.state->words[k * total::word_count + threadIdx.x]; };
  if (gridDim.x > 1) {
    for_each_key(reader, [&](int k) {
      if (has_word && word[k] != 0) atomicAdd(in_grid(k), static_cast<unsigned long long>(word[k]));
    });
    if (!arrives_last(*task.state)) return;
    for_each_key(reader, [&](int k) {
      if (has_word) word[k] = static_cast<std::int64_t>(*in_grid(k)), *in_grid(k) = 0;
    });
  }
  if (task.sinks[0].value_offset == 0) {
    if (has_word) task.sinks[0].result.write_pair(threadIdx.x, static_cast<std::uint64_t>(word[0]));
    return;
  }
  for_each_key(reader, [&](int k) {
    if (has_word) words[threadIdx.x] = word[k];
    __syncthreads();
    if (threadIdx.x == 0) outcome = total(words).finish(bits);
    __syncthreads();
    sum_sink const& sink = task.sinks[k];
    publish(sum_result<typename Format::total>(mine.total, outcome, sink.value_offset, bits), sink.result,
            sink.first_word);
  });
}

}  // namespace muster::detail::kernels
