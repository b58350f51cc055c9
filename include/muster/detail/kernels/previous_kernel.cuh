#pragma once

namespace muster::detail::kernels {

/// The first parameter of every kernel of the library, since the kernel before it may still be running.
struct previous_kernel {
  /// Call it before touching memory that the previous kernel may use. It also lets the next kernel start.
  __device__ __forceinline__ void await() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
  }
};

}  // namespace muster::detail::kernels
