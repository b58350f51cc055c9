#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "gpu/runtime/check.hpp"
#include "handwritten/shape.hpp"

namespace muster::handwritten {

/// Widened before the product, which in 32 bits would wrap at 2^32 threads.
__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * block_threads + threadIdx.x; }

/// `kernel<<<blocks, block_threads, 0, stream>>>(arguments...)`, checked.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), std::size_t blocks, cudaStream_t stream, Arguments... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(block_threads);
  config.stream = stream;
  MUSTER_CUDA_CALL(cudaLaunchKernelEx, &config, kernel, arguments...);
}

}  // namespace muster::handwritten
