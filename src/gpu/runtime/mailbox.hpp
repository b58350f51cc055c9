// How a small result reaches the host: the kernel stores it straight into pinned memory, and the host watches
// for it. That takes less than half the time of a copy and a stream synchronisation.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"
#include "gpu/runtime/context.hpp"

namespace muster::gpu_backend {

/// Where a kernel writes its result, four bytes at a time.
struct result_sink {
  void* address = nullptr;
  unsigned word_count = 0;
  bool is_mailbox = false;

  /// The `index`-th of `count` results.
  [[nodiscard]] MUSTER_PORTABLE result_sink part(unsigned index, unsigned count) const {
    unsigned const words = word_count / count;
    return {static_cast<std::byte*>(address) + std::size_t{index} * words * (is_mailbox ? 8 : 4), words,
            is_mailbox};
  }

  /// In a mailbox, each word travels with its own mark of arrival in one 8-byte store, so no fence is needed.
  MUSTER_PORTABLE void write(unsigned index, std::uint32_t word) const {
    if (is_mailbox) {
      static_cast<std::uint64_t volatile*>(address)[index] = std::uint64_t{1} << 32U | word;
    } else {
      static_cast<std::uint32_t*>(address)[index] = word;
    }
  }

  MUSTER_PORTABLE void write_pair(unsigned index, std::uint64_t words) const {
    write(2 * index, static_cast<std::uint32_t>(words));
    write(2 * index + 1, static_cast<std::uint32_t>(words >> 32U));
  }
};

class mailbox {
 public:
  static constexpr std::size_t capacity = context::page_size / 2;

  /// Expects `bytes`, a multiple of four, for `destination`.
  mailbox(context& owner, std::byte* destination, std::size_t bytes);
  mailbox(mailbox const&) = delete;
  mailbox& operator=(mailbox const&) = delete;
  ~mailbox() { owner_.return_page(slots_); }

  [[nodiscard]] result_sink sink() const { return {slots_, word_count_, true}; }

  /// Waits for the kernel on `stream` that writes the result.
  void receive(cudaStream_t stream) const;

 private:
  context& owner_;
  std::uint64_t* slots_;
  std::byte* destination_;
  unsigned word_count_;
};

}  // namespace muster::gpu_backend
