// How a small result reaches the host: the kernel stores it straight into pinned memory, and the host watches
// for it. That takes less than half the time of a copy and a stream synchronisation.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "gpu/runtime/context.hpp"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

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
