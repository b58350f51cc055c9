// CUDA loads a file's kernels when one of them is first used, and that waits for every kernel that is
// running. A call that must not wait for the application's therefore has all files loaded first, by another
// thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <mutex>

namespace muster::gpu_backend {

/// Each file of kernels has one, which `module.cuh` defines. Together they make a list.
struct kernel_module {
  explicit kernel_module(void const* kernel) noexcept;

  void const* any_kernel;
  kernel_module const* next;
};

/// Loads all modules into one context.
class module_loader {
 public:
  [[nodiscard]] bool is_done() const { return is_done_; }

  /// Returns when all are loaded, or throws `gpu_busy` when the loading stalls. The thread then ends
  /// after the module that it is waiting to load, since the application may go on to reset the GPU or to
  /// exit.
  void load();

 private:
  std::mutex guard_;
  std::future<void> loading_;
  std::atomic<std::size_t> progress_{0};
  std::atomic<bool> is_abandoned_{false};
  std::atomic<bool> is_done_{false};
};

}  // namespace muster::gpu_backend
