#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>

namespace muster::gpu_backend {

/// One GPU's default source of scratch. It keeps what is freed until it is trimmed.
class scratch_pool {
 public:
  explicit scratch_pool(int device);

  /// In stream order. If the stream is being captured, this adds an allocation node, and CUDA supplies the
  /// memory.
  void* allocate(std::size_t bytes, cudaStream_t stream, bool is_captured = false);

  /// Memory that the graph which is being captured on `stream` owns, with its copies and instances. Unlike an
  /// allocation node, that lets the graph be cloned, instantiated twice, or be the body of another.
  void* allocate_for_graph(std::size_t bytes, cudaStream_t stream);

  [[nodiscard]] std::size_t reserved_bytes() const;
  void trim();

 private:
  struct graph_block {
    scratch_pool* owner;
    void* memory = nullptr;
    graph_block* next = nullptr;
  };

  /// CUDA calls it when the last owner is gone, on a thread that may not free anything.
  static void orphan(void* block) noexcept;
  void free_orphans(cudaStream_t stream);

  int device_;
  cudaMemPool_t pool_ = nullptr;
  std::atomic<graph_block*> orphans_{nullptr};
  std::atomic<bool> has_added_nodes_{false};
};

}  // namespace muster::gpu_backend
