// What the library keeps between calls. It is never freed: that would take CUDA calls from static
// destructors.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "gpu/runtime/finding_log.hpp"
#include "gpu/runtime/modules.hpp"
#include "gpu/runtime/private_streams.hpp"
#include "gpu/runtime/scratch_pool.hpp"
#include "gpu/runtime/staging.hpp"
#include "gpu/runtime/stream_set.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

class context {
 public:
  /// The state of the calling thread's CUDA context. A context made anew gets new state.
  static context& current();

  context(int device, scratch_pool& pool);

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] bool has_concurrent_managed_access() const { return has_concurrent_managed_access_; }
  [[nodiscard]] tuning const& tuned() const { return tuned_; }
  [[nodiscard]] scratch_pool& pool() const { return pool_; }

  /// Loads a kernel, and lets it have as much dynamic shared memory as the tuning gives.
  void load_kernel(void const* kernel);
  /// The architecture of the kernels that have been loaded, as 90 for 9.0.
  [[nodiscard]] int compiled_for() const { return compiled_for_; }

  /// Scratch that was freed in stream order cannot be trimmed until the host has synchronised with that
  /// stream.
  [[nodiscard]] stream_set& queued_frees() { return queued_frees_; }

  /// Lends a page of pinned memory that kernels can write.
  void* borrow_page();
  void return_page(void* page) noexcept;
  static constexpr std::size_t page_size = 4096;

  /// Device memory that belongs to one stream's kernels, or null if too many streams have asked. It starts
  /// out zero, and its users keep it so, which spares a reduction both an allocation and a clearing.
  void* stream_memory(cudaStream_t stream, unsigned long long id);
  static constexpr std::size_t stream_memory_size = std::size_t{16} << 10U;

  /// Two transfers at once fill the bus in both directions, so more would gain nothing.
  [[nodiscard]] auto& staging_rings() { return staging_rings_; }
  [[nodiscard]] private_streams& streams() { return streams_; }
  [[nodiscard]] module_loader& modules() { return modules_; }
  [[nodiscard]] finding_log& findings() { return findings_; }

 private:
  std::array<staging_ring, 2> staging_rings_;
  private_streams streams_;
  module_loader modules_;
  finding_log findings_;
  int device_;
  bool has_concurrent_managed_access_;
  tuning tuned_;
  scratch_pool& pool_;
  std::mutex guard_;
  std::vector<void const*> loaded_kernels_;
  std::atomic<int> compiled_for_{0};
  std::vector<void*> free_pages_;
  std::size_t page_count_ = 0;
  std::byte* stream_memories_ = nullptr;
  std::vector<unsigned long long> stream_ids_;
  stream_set queued_frees_;
};

}  // namespace muster::gpu_backend
