#include "gpu/runtime/staging.hpp"

#include <utility>

#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {

std::unique_lock<std::mutex> staging_ring::try_borrow() {
  std::unique_lock lock(guard_, std::try_to_lock);
  if (!lock || memory_ != nullptr) return lock;
  for (cudaEvent_t& event : done_) {
    if (event == nullptr) MUSTER_CUDA_CALL(cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
  }
  cudaError_t const status =
      cudaHostAlloc(reinterpret_cast<void**>(&memory_), pieces * piece_size, cudaHostAllocDefault);
  if (status != cudaErrorMemoryAllocation) return check(status, "cudaHostAlloc"), std::move(lock);
  static_cast<void>(cudaGetLastError());
  return {};
}

void staging_ring::await(std::size_t turn) const {
  MUSTER_CUDA_CALL(cudaEventSynchronize, done_.at(turn % pieces));
}

void staging_ring::queue(std::size_t turn, void* to, void const* from, std::size_t bytes,
                         cudaStream_t stream) const {
  MUSTER_CUDA_CALL(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream);
  MUSTER_CUDA_CALL(cudaEventRecord, done_.at(turn % pieces), stream);
}

std::size_t staging_ring::bytes() {
  std::scoped_lock const lock(guard_);
  return memory_ != nullptr ? pieces * piece_size : 0;
}

void staging_ring::release() {
  std::scoped_lock const lock(guard_);
  if (memory_ == nullptr) return;
  for (std::size_t turn = 0; turn < pieces; ++turn) await(turn);
  MUSTER_CUDA_CALL(cudaFreeHost, std::exchange(memory_, nullptr));
}

}  // namespace muster::gpu_backend
