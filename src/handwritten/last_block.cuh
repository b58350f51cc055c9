// Blocks cannot wait for one another, but they can count themselves out, and the last can finish the job.
#pragma once

namespace muster::handwritten {

/// Stores thread 0's `partial`, and is true in the one block that can then read those of all blocks.
template <class Partial>
__device__ bool publish_and_check_last(Partial partial, Partial* partials, unsigned* finished_blocks) {
  bool last = false;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = partial;
    __threadfence();  // whoever sees the count rise must also see the partial
    last = atomicInc(finished_blocks, gridDim.x - 1) == gridDim.x - 1;  // wraps to zero for the next launch
    __threadfence();  // and may not read partials from before it saw the count
  }
  return __syncthreads_or(last ? 1 : 0) != 0;
}

}  // namespace muster::handwritten
