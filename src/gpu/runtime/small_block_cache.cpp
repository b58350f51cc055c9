#include "gpu/runtime/small_block_cache.hpp"

#include <algorithm>
#include <cstdint>

#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {

void* small_block_cache::take(unsigned long long stream_id, std::size_t bytes) {
  if (bytes > block_size) return nullptr;
  std::scoped_lock const lock(guard_);
  if (std::size_t const all = blocks_.size() * block_size; memory_ == nullptr)
    check_allocation(cudaMalloc(reinterpret_cast<void**>(&memory_), all), "cudaMalloc", all, "device memory");
  auto* const found = std::ranges::find_if(blocks_, [&](block const& each) {
    return !each.has_stream || (each.stream_id == stream_id && !each.is_taken);
  });
  if (found == blocks_.end()) return nullptr;
  *found = {stream_id, true, true};
  return memory_ + (found - blocks_.begin()) * block_size;
}

bool small_block_cache::put_back(void const* memory) {
  std::scoped_lock const lock(guard_);
  std::size_t const number =
      (reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(memory_)) / block_size;
  if (memory_ == nullptr || number >= blocks_.size()) return false;
  blocks_.at(number).is_taken = false;
  return true;
}

}  // namespace muster::gpu_backend
