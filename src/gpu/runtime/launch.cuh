// Launching the library's own kernels. From compute capability 9.0 a kernel may start while the one before it
// is still running, which hides most of the gap between two launches.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

inline constexpr unsigned warp_size = 32;

struct grid {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

/// The blocks for a kernel that loops over `tiles`: enough to balance the load, but few enough that a count
/// which turns out to be small wastes little on starting them.
inline std::size_t sweeping_blocks(job const& work, std::size_t tiles) {
  return std::min(tiles, std::size_t{256} * work.device().multiprocessors);
}

/// Every kernel calls this before it touches memory that the previous kernel may use.
__device__ __forceinline__ void await_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

void launch_kernel(job const& work, void const* kernel, grid shape, void** arguments);

template <class T>
struct exactly {
  using type = T;
};

template <class... Parameters>
void launch(job const& work, void (*kernel)(Parameters...), grid shape,
            typename exactly<Parameters>::type... arguments) {
  if (work.rehearsing()) return;
  void* addresses[] = {const_cast<void*>(static_cast<void const*>(&arguments))...};
  launch_kernel(work, reinterpret_cast<void const*>(kernel), shape, addresses);
}

/// Sets memory that is aligned to 16 bytes to zero, rounding `bytes` up to 16. Unlike a memset it is a
/// kernel, so the next one can start early.
void clear(job const& work, void* memory, std::size_t bytes);

template <class T>
T* zeroed_scratch(job& work, std::size_t count) {
  T* const memory = work.scratch<T>(count);
  clear(work, memory, count * sizeof(T));
  return memory;
}

}  // namespace muster::gpu_backend
