// Device memory that outlives a call.
#include <cstdint>

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/stream.hpp"

namespace muster::gpu_backend {

void* allocate(std::size_t bytes) {
  relaxed_capture const relaxed;
  void* memory = nullptr;
  cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    trim_pool();  // our own scratch may be what is in the way
    status = cudaMalloc(&memory, bytes);
  }
  check_allocation(status, "cudaMalloc", bytes, "device memory");
  return memory;
}

void release(void* memory) noexcept {
  // This fails once the context or the runtime is gone, as for a static array at exit. So is the memory then.
  relaxed_capture const relaxed;
  if (cudaFree(memory) != cudaSuccess) static_cast<void>(cudaGetLastError());
}

void copy(void* destination, void const* source, std::size_t bytes, stream_handle stream) {
  relaxed_capture const relaxed;
  cudaStream_t const queue = stream_or_legacy(stream);
  detail::call const call{"muster::device_array",
                          policy{detail::settings{detail::processor::gpu_only, queue}}};
  if (is_capturing(call)) refuse_waiting_in_capture(call);
  if (source != nullptr) {
    MUSTER_CUDA_CALL(cudaMemcpyAsync, destination, source, bytes, cudaMemcpyDefault, queue);
  } else {
    MUSTER_CUDA_CALL(cudaMemsetAsync, destination, 0, bytes, queue);
  }
  MUSTER_CUDA_CALL(cudaStreamSynchronize, queue);
}

std::size_t pooled_bytes() {
  std::uint64_t bytes = 0;
  MUSTER_CUDA_CALL(cudaMemPoolGetAttribute, context::current().pool(), cudaMemPoolAttrReservedMemCurrent,
                   &bytes);
  return bytes;
}

void trim_pool() { MUSTER_CUDA_CALL(cudaMemPoolTrimTo, context::current().pool(), 0); }

}  // namespace muster::gpu_backend
