#include "gpu/runtime/scratch_pool.hpp"

#include <cstdint>
#include <limits>
#include <memory>

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {

scratch_pool::scratch_pool(int device) : device_(device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  MUSTER_CUDA_CALL(cudaMemPoolCreate, &pool_, &properties);
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  MUSTER_CUDA_CALL(cudaMemPoolSetAttribute, pool_, cudaMemPoolAttrReleaseThreshold, &keep);
  // By default a pool may make one stream wait for another, in order to reuse its memory.
  int may_link_streams = 0;
  MUSTER_CUDA_CALL(cudaMemPoolSetAttribute, pool_, cudaMemPoolReuseAllowInternalDependencies,
                   &may_link_streams);
}

void* scratch_pool::allocate(std::size_t bytes, cudaStream_t stream, bool is_captured) {
  if (is_captured) has_added_nodes_ = true;
  void* memory = nullptr;
  check_allocation(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream), "cudaMallocFromPoolAsync", bytes,
                   "device memory");
  return memory;
}

void* scratch_pool::allocate_for_graph(std::size_t bytes, cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  MUSTER_CUDA_CALL(cudaStreamGetCaptureInfo, stream, &status, nullptr, &graph);

  private_stream const aside;
  free_orphans(aside.get());
  std::unique_ptr<graph_block, void (*)(void*)> block(new graph_block{this}, orphan);
  void* const memory = block->memory = allocate(bytes, aside.get());
  MUSTER_CUDA_CALL(cudaStreamSynchronize, aside.get());  // from here on any stream may use it

  cudaUserObject_t object = nullptr;
  MUSTER_CUDA_CALL(cudaUserObjectCreate, &object, block.get(), orphan, 1, cudaUserObjectNoDestructorSync);
  [[maybe_unused]] graph_block const* const owned_by_object = block.release();
  cudaError_t const retained = cudaGraphRetainUserObject(graph, object, 1, 0);
  MUSTER_CUDA_CALL(cudaUserObjectRelease, object, 1);
  check(retained, "cudaGraphRetainUserObject");
  return memory;
}

void scratch_pool::orphan(void* block) noexcept {
  auto* const self = static_cast<graph_block*>(block);
  std::atomic<graph_block*>& list = self->owner->orphans_;
  self->next = list;
  while (!list.compare_exchange_weak(self->next, self)) {
  }
}

void scratch_pool::free_orphans(cudaStream_t stream) {
  for (graph_block* next = orphans_.exchange(nullptr); next != nullptr;) {
    std::unique_ptr<graph_block> const block(next);
    next = block->next;
    // If this fails, so has the context, and the next CUDA call says so.
    if (block->memory != nullptr) static_cast<void>(cudaFreeAsync(block->memory, stream));
  }
}

std::size_t scratch_pool::reserved_bytes() const {
  std::uint64_t own = 0;
  std::uint64_t for_nodes = 0;
  MUSTER_CUDA_CALL(cudaMemPoolGetAttribute, pool_, cudaMemPoolAttrReservedMemCurrent, &own);
  if (has_added_nodes_)
    MUSTER_CUDA_CALL(cudaDeviceGetGraphMemAttribute, device_, cudaGraphMemAttrReservedMemCurrent, &for_nodes);
  return own + for_nodes;
}

void scratch_pool::trim() {
  if (orphans_ != nullptr) {
    private_stream const aside;
    free_orphans(aside.get());
    MUSTER_CUDA_CALL(cudaStreamSynchronize, aside.get());
  }
  MUSTER_CUDA_CALL(cudaMemPoolTrimTo, pool_, 0);
  if (has_added_nodes_) MUSTER_CUDA_CALL(cudaDeviceGraphMemTrim, device_);
}

}  // namespace muster::gpu_backend
