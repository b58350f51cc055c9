// Asking the pool for memory and giving it back takes as long as a tenth of a short algorithm. So a few small
// blocks stay with the stream that first took each, on which the next user follows the last in any case.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>

namespace muster::gpu_backend {

class small_block_cache {
 public:
  /// Null if `bytes` are too many, or no block is left for this stream.
  void* take(unsigned long long stream_id, std::size_t bytes);
  /// False if `memory` is not one of these blocks.
  bool put_back(void const* memory);

 private:
  static constexpr std::size_t block_size = std::size_t{64} << 10U;

  struct block {
    unsigned long long stream_id = 0;
    bool has_stream = false;
    bool is_taken = false;
  };

  std::mutex guard_;
  std::byte* memory_ = nullptr;
  std::array<block, 32> blocks_{};
};

}  // namespace muster::gpu_backend
