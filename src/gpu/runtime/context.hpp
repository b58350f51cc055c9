// What the library keeps between calls. It is never freed: that would take CUDA calls from static
// destructors.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace muster::gpu_backend {

struct device_limits {
  int ordinal = 0;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
};

class context {
 public:
  /// The state of the calling thread's CUDA context. A context made anew gets new state.
  static context& current();

  context(int device, cudaMemPool_t pool);

  [[nodiscard]] device_limits const& limits() const { return limits_; }
  [[nodiscard]] cudaMemPool_t pool() const { return pool_; }

  /// Lends a page of pinned memory that kernels can write.
  void* borrow_page();
  void return_page(void* page) noexcept;
  static constexpr std::size_t page_size = 4096;

 private:
  device_limits limits_;
  cudaMemPool_t pool_;
  std::mutex guard_;
  std::vector<void*> free_pages_;
  std::size_t page_count_ = 0;
};

}  // namespace muster::gpu_backend
