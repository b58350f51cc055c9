// The lanes of a warp can read one another's registers, which takes no shared memory and no barrier.
#pragma once

#include "handwritten/shape.hpp"

namespace muster::handwritten {

__device__ inline float shuffle_down(float value, unsigned distance) {
  return __shfl_down_sync(all_lanes, value, distance);
}

/// Lane 0 gets the combination of the first `Lanes` lanes. Neighbours meet first, so the left operand of
/// `combine` always stands for lower lanes than the right.
template <unsigned Lanes, class T, class Combine>
__device__ T reduce_warp(T value, Combine combine) {
#pragma unroll
  for (unsigned distance = 1; distance < Lanes; distance *= 2) {
    value = combine(value, shuffle_down(value, distance));
  }
  return value;
}

/// Thread 0 gets the combination of the whole block. Two calls need a barrier between them.
template <class T, class Combine>
__device__ T reduce_block(T value, Combine combine) {
  __shared__ T of_warp[block_warps];
  value = reduce_warp<warp_threads>(value, combine);
  if (threadIdx.x % warp_threads == 0) of_warp[threadIdx.x / warp_threads] = value;
  __syncthreads();
  if (threadIdx.x >= warp_threads) return value;
  return reduce_warp<block_warps>(of_warp[threadIdx.x % block_warps], combine);
}

}  // namespace muster::handwritten
