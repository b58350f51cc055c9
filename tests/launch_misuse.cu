// Kernels that could overlap the one before them without awaiting it. Each case must fail to compile.
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

#if defined(KERNEL_CANNOT_AWAIT)
__global__ void set_flag(int* flag) { *flag = 1; }
#elif defined(KERNEL_DOES_NOT_AWAIT)
__global__ void set_flag(previous_kernel const previous, int* flag) { *flag = 1; }
#else
__global__ void set_flag(previous_kernel const previous, int* flag) {
  previous.await();
  *flag = 1;
}
#endif

void launch_set_flag(job const& work, int* flag) { launch(work, set_flag, {1, 1}, flag); }

}  // namespace muster::gpu_backend
