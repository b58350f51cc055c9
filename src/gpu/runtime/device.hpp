#pragma once

namespace muster::gpu_backend {

/// The calling thread's. Throws as `require` does if CUDA cannot say.
int current_device();

/// The lowest compute capability that the kernels were compiled for, as 75 for 7.5.
int oldest_architecture();

}  // namespace muster::gpu_backend
