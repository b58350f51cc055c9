// Finds out which kind of memory a range is in, without starting CUDA or making a context.
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/misuse.hpp"
#include "core/process.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/device.hpp"
#include "gpu/runtime/driver.hpp"

namespace muster::gpu_backend {
namespace {

bool is_being_captured(stream_handle stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || !has_context()) return false;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &capture) == cudaSuccess && capture != cudaStreamCaptureStatusNone;
}

}  // namespace

memory_kind locate(detail::call const& call, void const* address, std::size_t bytes, char const* role) {
  std::optional<allocation> const found = find_allocation(address);
  if (!found) return core::is_readable(address) ? memory_kind::pageable : memory_kind::device;
  if (found->is_managed != 0) return memory_kind::device;
  if (found->type == CU_MEMORYTYPE_HOST)
    return found->host_address != nullptr ? memory_kind::pinned : memory_kind::device;
  if (found->type == CU_MEMORYTYPE_DEVICE) {
    if (call.where.settings().target != detail::processor::cpu_only)
      core::require_same_gpu(call, role, found->device, current_device());
    return memory_kind::device;
  }
  // The driver does not know the memory of a graph's allocation node until the graph runs.
  if (is_being_captured(call.where.settings().stream) && !core::is_readable(address))
    return memory_kind::device;
  // The range may run on into pages that are registered.
  constexpr std::size_t page_size = 4096;
  if (reinterpret_cast<std::uintptr_t>(address) % page_size + bytes <= page_size)
    return memory_kind::pageable;
  std::optional<allocation> const last = find_allocation(static_cast<std::byte const*>(address) + bytes - 1);
  return last && last->type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::pageable;
}

}  // namespace muster::gpu_backend
