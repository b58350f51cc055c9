#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/cuda_check.hpp"

namespace muster::test {

/// Another thread, which captures one graph after another in the strictest way: in global mode, on a stream
/// that synchronises with the legacy one.
class capturing_thread {
 public:
  /// Returns once the first capture has begun. If `repeats` is false, that one lasts until the end.
  explicit capturing_thread(bool repeats) : thread_([this, repeats] { capture(repeats); }) {
    while (!has_begun_) std::this_thread::yield();
  }
  capturing_thread(capturing_thread const&) = delete;
  capturing_thread& operator=(capturing_thread const&) = delete;
  ~capturing_thread() { static_cast<void>(all_succeeded()); }

  /// Ends the captures.
  [[nodiscard]] bool all_succeeded() {
    is_done_ = true;
    if (thread_.joinable()) thread_.join();
    return !has_failed_;
  }

 private:
  void capture(bool repeats) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    do {
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
      has_begun_ = true;
      has_failed_ |= cudaLaunchHostFunc(stream, [](void* /*unused*/) {}, nullptr) != cudaSuccess;
      do {
        std::this_thread::sleep_for(std::chrono::microseconds(300));
      } while (!repeats && !is_done_);
      cudaGraph_t graph = nullptr;
      has_failed_ |= cudaStreamEndCapture(stream, &graph) != cudaSuccess;
      if (graph != nullptr) check(cudaGraphDestroy(graph));
      std::this_thread::sleep_for(std::chrono::microseconds(300));
    } while (!is_done_);
    check(cudaStreamDestroy(stream));
  }

  std::atomic<bool> has_begun_{false};
  std::atomic<bool> is_done_{false};
  bool has_failed_ = false;
  std::thread thread_;
};

}  // namespace muster::test
