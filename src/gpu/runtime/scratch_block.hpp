#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include <muster/detail/description.hpp>

#include "gpu/runtime/scratch_arena.hpp"
#include "gpu/runtime/scratch_pool.hpp"

namespace muster::gpu_backend {

/// A call's one piece of scratch, from the workspace, resource or pool that its policy names. It is given
/// back in stream order.
class scratch_block {
 public:
  static constexpr std::size_t alignment = scratch_arena::alignment;

  /// What a workspace at any address must hold to supply `bytes`.
  static constexpr std::size_t workspace_size(std::size_t bytes) {
    return bytes == 0 ? 0 : bytes + alignment - 1;
  }

  /// How memory from the pool is held.
  enum class tenure : std::uint8_t { stream_ordered, allocation_node, owned_by_graph };

  scratch_block(detail::call const& call, scratch_pool& pool, std::size_t bytes, tenure how);
  scratch_block(scratch_block const&) = delete;
  scratch_block& operator=(scratch_block const&) = delete;
  ~scratch_block();

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_); }

 private:
  detail::settings settings_;
  std::size_t bytes_;
  tenure tenure_;
  void* memory_ = nullptr;
};

}  // namespace muster::gpu_backend
