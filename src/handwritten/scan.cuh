#pragma once

#include "handwritten/shape.hpp"

namespace muster::handwritten {

struct prefix {
  unsigned before;  // the sum over the threads below this one
  unsigned total;   // the sum over the block
};

/// Each warp scans by doubling the reach of a shuffle, and then adds the totals of the warps below it.
__device__ inline prefix scan_block(unsigned value) {
  __shared__ unsigned of_warp[block_warps];
  unsigned const lane = threadIdx.x % warp_threads;
  unsigned const warp = threadIdx.x / warp_threads;
  unsigned inclusive = value;
#pragma unroll
  for (unsigned reach = 1; reach < warp_threads; reach *= 2) {
    unsigned const below = __shfl_up_sync(all_lanes, inclusive, reach);
    if (lane >= reach) inclusive += below;
  }
  if (lane == warp_threads - 1) of_warp[warp] = inclusive;
  __syncthreads();

  prefix sums{inclusive - value, 0};
#pragma unroll
  for (unsigned other = 0; other < block_warps; ++other) {
    if (other < warp) sums.before += of_warp[other];
    sums.total += of_warp[other];
  }
  __syncthreads();  // the next call overwrites of_warp
  return sums;
}

}  // namespace muster::handwritten
