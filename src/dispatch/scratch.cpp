#include <muster/scratch.hpp>

#include "core/host_buffer.hpp"
#include "gpu/backend.hpp"

namespace muster {

std::size_t pooled_scratch_bytes() { return gpu_backend::has_been_used() ? gpu_backend::pooled_bytes() : 0; }

std::size_t pinned_staging_bytes() { return gpu_backend::has_been_used() ? gpu_backend::pinned_bytes() : 0; }

void trim_scratch() {
  core::trim_host_blocks();
  if (!gpu_backend::has_been_used()) return;
  gpu_backend::trim_pool();
  gpu_backend::release_pinned();
}

void* detail::take_scratch(stream_handle stream, std::size_t bytes) {
  return gpu_backend::take_scratch(stream, bytes);
}

void detail::return_scratch(stream_handle stream, void* memory) noexcept {
  gpu_backend::return_scratch(stream, memory);
}

}  // namespace muster
