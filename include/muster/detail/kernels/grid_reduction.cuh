// The single-pass grid reduction: each block reads one share of the input, and the last to finish combines
// the block partials. Users' files compile it, so it does without CUB and libcu++, whose headers would take
// longer than all the rest.
#pragma once

#include <cstdint>

#include <muster/detail/kernels/previous_kernel.cuh>
#include <muster/detail/kernels/tasks.hpp>
#include <muster/detail/pipelined_loop.hpp>

namespace muster::detail::kernels {

/// Calls `visit(load(i), i)` for this thread's part of `[0, count)`, in rising order.
template <unsigned InFlight, class Load, class Visit>
__device__ __forceinline__ void stride_over(unsigned count, Load load, Visit visit) {
  pipelined_loop<reduce_threads, InFlight, refill::per_load>(threadIdx.x, count, load, visit);
}

// A reader's `sweep` calls `visit(bits, position)` for each element of the block's share.

struct reads_one_key {
  static constexpr int most_keys = 1;
  static constexpr int keys = 1;
  static constexpr bool computes_keys = false;
};

template <class Reader, class Visit>
__device__ __forceinline__ void for_each_key(Reader const& reader, Visit visit) {
#pragma unroll
  for (int k = 0; k < Reader::most_keys; ++k) {
    if (k == 0 || k < reader.keys) visit(k);
  }
}

/// Combines all threads' values, in any order, for thread 0.
template <class T, class Combine>
__device__ __forceinline__ T reduce_block(T mine, Combine combine) {
  constexpr unsigned warps = reduce_threads / warp_size;
  __shared__ T of_warp[warps];
  auto const reduce_lanes = [&](unsigned lanes) {
#pragma unroll
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
      unsigned words[sizeof(T) / sizeof(unsigned)];
      memcpy(words, &mine, sizeof words);
#pragma unroll
      for (unsigned& word : words) word = __shfl_xor_sync(~0U, word, static_cast<int>(distance));
      T other;
      memcpy(&other, words, sizeof words);
      mine = combine(mine, other);
    }
  };
  reduce_lanes(warp_size);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = mine;
  __syncthreads();
  if (threadIdx.x < warp_size) mine = of_warp[threadIdx.x % warps], reduce_lanes(warps);
  __syncthreads();
  return mine;
}

/// True in the one block that arrives last, which then sees all that the others wrote before they arrived.
__device__ __forceinline__ bool arrives_last(grid_state& place) {
  __syncthreads();
  unsigned const last = gridDim.x - 1;
  unsigned earlier = 0;
  if (threadIdx.x == 0) {
    // The last increment wraps to zero.
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(&place.arrivals), "r"(last)
                 : "memory");
  }
  return __syncthreads_or(earlier == last) != 0;
}

/// The whole block writes one result. A thread fetches one byte, which keeps this code short: it runs once,
/// on the critical path, and from a cold instruction cache.
__device__ __forceinline__ void publish(result_image const& image, result_sink sink,
                                        unsigned first_word = 0) {
  unsigned const quad = 0xfU << (threadIdx.x % warp_size / 4 * 4);
#pragma unroll 1
  for (unsigned byte = 4 * first_word + threadIdx.x; byte < 4 * sink.word_count; byte += reduce_threads) {
    std::uint32_t word = static_cast<std::uint32_t>(image[byte]) << (8 * (byte % 4));
    word |= __shfl_xor_sync(quad, word, 1);
    word |= __shfl_xor_sync(quad, word, 2);
    if (byte % 4 == 0) sink.write(byte / 4, word);
  }
}

}  // namespace muster::detail::kernels
