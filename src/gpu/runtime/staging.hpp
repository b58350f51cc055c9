#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <mutex>

namespace muster::gpu_backend {

/// Pinned pieces that one transfer at a time uses in turn. It takes its memory when first used.
class staging_ring {
 public:
  static constexpr std::size_t pieces = 8;
  static constexpr std::size_t piece_size = std::size_t{2} << 20U;

  /// Everything else needs this. It is not granted if the ring is in use, or if there is no pinned memory for
  /// it.
  [[nodiscard]] std::unique_lock<std::mutex> try_borrow();

  [[nodiscard]] std::byte* piece(std::size_t turn) const { return memory_ + turn % pieces * piece_size; }
  /// Waits until the bus has finished with the `turn`-th piece.
  void await(std::size_t turn) const;
  /// Queues a copy to or from the `turn`-th piece.
  void queue(std::size_t turn, void* to, void const* from, std::size_t bytes, cudaStream_t stream) const;

  [[nodiscard]] std::size_t bytes();
  void release();

 private:
  std::mutex guard_;
  std::byte* memory_ = nullptr;
  std::array<cudaEvent_t, pieces> done_{};
};

}  // namespace muster::gpu_backend
