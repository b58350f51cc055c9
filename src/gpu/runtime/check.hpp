#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include <muster/errors.hpp>

namespace muster::gpu_backend {

inline void check(cudaError_t status, char const* call) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // the exception reports it
  throw cuda_error(status, call, cudaGetErrorString(status));
}

inline void check_allocation(cudaError_t status, char const* call, std::size_t bytes, char const* source) {
  if (status != cudaErrorMemoryAllocation) return check(status, call);
  static_cast<void>(cudaGetLastError());
  throw out_of_memory(bytes, source);
}

}  // namespace muster::gpu_backend

/// Calls a CUDA function, and throws with its name if it fails.
#define MUSTER_CUDA_CALL(function, ...) ::muster::gpu_backend::check(function(__VA_ARGS__), #function)
