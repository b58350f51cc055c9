#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

namespace muster::gpu_backend {

/// A context's streams for work that is no part of the application's. They are non-blocking, so they neither
/// wait for the legacy stream nor disturb a capture.
class private_streams {
 public:
  cudaStream_t borrow();
  void give_back(cudaStream_t stream) noexcept;

  /// A call has given up waiting for this stream, and left its work there.
  void note_stall(cudaStream_t stream) { stalled_ = stream; }
  /// Whether that work still waits, as new work then would.
  [[nodiscard]] bool is_stalled();

 private:
  std::mutex guard_;
  std::vector<cudaStream_t> idle_;
  std::size_t count_ = 0;
  std::atomic<cudaStream_t> stalled_{nullptr};
};

}  // namespace muster::gpu_backend
