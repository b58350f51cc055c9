// Device memory that outlives a call.
#include <cstddef>

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/stream.hpp"
#include "gpu/runtime/transfer.hpp"

namespace muster::gpu_backend {

namespace {

template <class Work>
void run_and_wait(stream_handle stream, Work work) {
  require();
  relaxed_capture const relaxed;
  cudaStream_t const queue = stream_or_legacy(stream);
  detail::call const call{"muster::device_array",
                          policy{detail::settings{detail::processor::gpu_only, queue}}};
  if (is_capturing(call)) refuse_waiting_in_capture(call);
  work(queue);
  MUSTER_CUDA_CALL(cudaStreamSynchronize, queue);
  if (has_been_used()) context::current().findings().throw_any(call);
}

}  // namespace

void* allocate(std::size_t bytes) {
  require();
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
  if (!available()) return;
  relaxed_capture const relaxed;
  if (cudaFree(memory) != cudaSuccess) static_cast<void>(cudaGetLastError());
}

void fill(void* device, void const* source, std::size_t bytes, stream_handle stream) {
  run_and_wait(stream, [&](cudaStream_t queue) {
    if (source == nullptr) return MUSTER_CUDA_CALL(cudaMemsetAsync, device, 0, bytes, queue);
    MUSTER_CUDA_CALL(cudaStreamSynchronize, queue);
    upload(context::current(), static_cast<std::byte*>(device), static_cast<std::byte const*>(source), bytes,
           queue);
  });
}

void fetch(void* host, void const* device, std::size_t bytes, stream_handle stream) {
  run_and_wait(stream, [&](cudaStream_t queue) {
    download(context::current(), static_cast<std::byte*>(host), static_cast<std::byte const*>(device), bytes,
             queue);
  });
}

std::size_t pinned_bytes() {
  relaxed_capture const relaxed;
  std::size_t bytes = 0;
  for (staging_ring& ring : context::current().staging_rings()) bytes += ring.bytes();
  return bytes;
}

void release_pinned() {
  relaxed_capture const relaxed;
  for (staging_ring& ring : context::current().staging_rings()) ring.release();
}

std::size_t pooled_bytes() {
  relaxed_capture const relaxed;
  return context::current().pool().reserved_bytes();
}

void trim_pool() {
  relaxed_capture const relaxed;
  context& current = context::current();
  // Asking lets the pool see the frees of work that was given up on and has run since.
  static_cast<void>(current.streams().is_stalled());
  current.pool().trim();
}

}  // namespace muster::gpu_backend
