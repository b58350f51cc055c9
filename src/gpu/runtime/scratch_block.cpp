#include "gpu/runtime/scratch_block.hpp"

#include <memory>
#include <new>

#include <muster/scratch.hpp>

#include "core/misuse.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/stream.hpp"

namespace muster::gpu_backend {
namespace {

void* from_workspace(detail::call const& call, workspace const& buffer, std::size_t bytes) {
  void* memory = buffer.data();
  std::size_t left = buffer.size();
  if (memory == nullptr || std::align(scratch_block::alignment, bytes, memory, left) == nullptr) {
    throw out_of_memory(scratch_block::workspace_size(bytes), "the workspace");
  }
  if (locate(call, memory, bytes, "the workspace") != memory_kind::device) {
    core::refuse(call, "the workspace is not in device memory");
  }
  return memory;
}

void* from_resource(scratch_resource& resource, cudaStream_t stream, std::size_t bytes) {
  void* memory = nullptr;
  try {
    memory = resource.allocate(stream, bytes, scratch_block::alignment);
  } catch (std::bad_alloc const&) {
    memory = nullptr;
  }
  if (memory == nullptr) throw out_of_memory(bytes, "the scratch resource");
  return memory;
}

}  // namespace

scratch_block::scratch_block(detail::call const& call, scratch_pool& pool, std::size_t bytes, tenure how)
    : settings_(call.where.settings()), bytes_(bytes), tenure_(how) {
  cudaStream_t const stream = stream_or_legacy(settings_.stream);
  if (settings_.buffer != nullptr) {
    memory_ = from_workspace(call, *settings_.buffer, bytes);
  } else if (settings_.resource != nullptr) {
    memory_ = from_resource(*settings_.resource, stream, bytes);
  } else if (how == tenure::owned_by_graph) {
    memory_ = pool.allocate_for_graph(bytes, stream);
  } else {
    memory_ = pool.allocate(bytes, stream, how == tenure::allocation_node);
  }
}

scratch_block::~scratch_block() {
  cudaStream_t const stream = stream_or_legacy(settings_.stream);
  if (settings_.resource != nullptr) {
    settings_.resource->deallocate(stream, memory_, bytes_, alignment);
  } else if (settings_.buffer == nullptr && tenure_ != tenure::owned_by_graph &&
             cudaFreeAsync(memory_, stream) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());  // the context has failed, and the next CUDA call will say so
  }
}

}  // namespace muster::gpu_backend
