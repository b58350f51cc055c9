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

}  // namespace muster
