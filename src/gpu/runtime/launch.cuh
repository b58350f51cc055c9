// Launching the library's own kernels. From compute capability 9.0 a kernel may start while the one before it
// is still running (programmatic dependent launch), which hides most of the gap between two launches.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#include "gpu/runtime/job.hpp"
#include "gpu/runtime/module.cuh"

namespace muster::gpu_backend {

inline constexpr unsigned warp_size = 32;

struct grid {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

/// The blocks for a kernel that loops over `tiles`.
inline std::size_t sweeping_blocks(job const& work, std::size_t tiles) {
  return std::min<std::size_t>(tiles, work.tuned().launch.most_blocks);
}

/// This thread's number in the grid, and the number of threads.
__device__ __forceinline__ std::size_t grid_thread() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ __forceinline__ std::size_t grid_threads() { return std::size_t{gridDim.x} * blockDim.x; }

/// Calls `work(number)` for the block's share of `count` tasks.
template <class Work>
__device__ __forceinline__ void for_each_task(unsigned count, Work work) {
#pragma unroll 1
  for (unsigned number = blockIdx.x; number < count; number += gridDim.x) work(number);
}

/// Starts an address on its way to the L2 cache.
__device__ __forceinline__ void prefetch(void const* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// The first parameter of every kernel that `launch` takes, since the kernel before it may still be running.
struct previous_kernel {
  /// Call it before touching memory that the previous kernel may use. It also lets the next kernel start.
  __device__ __forceinline__ void await() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
  }
};

// nvcc is silent about unused parameters by default. With this, a kernel that does not await gets a warning.
// One architecture is enough, and for others the toolkit's own headers would get it too.
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#pragma nv_diag_warning 826
#endif

void launch_kernel(job const& work, void const* kernel, grid shape, void** arguments);

template <class T>
struct exactly {
  using type = T;
};

template <class... Parameters>
void launch(job const& work, void (*kernel)(previous_kernel, Parameters...), grid shape,
            typename exactly<Parameters>::type... arguments) {
  if (work.is_sizing_pass()) return work.load_kernel(reinterpret_cast<void const*>(kernel));
  previous_kernel previous;
  void* addresses[] = {&previous, const_cast<void*>(static_cast<void const*>(&arguments))...};
  launch_kernel(work, reinterpret_cast<void const*>(kernel), shape, addresses);
}

}  // namespace muster::gpu_backend
