#include "gpu/runtime/mailbox.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {

mailbox::mailbox(context& owner, std::byte* destination, std::size_t bytes)
    : owner_(owner),
      slots_(static_cast<std::uint64_t*>(owner.borrow_page())),
      destination_(destination),
      word_count_(static_cast<unsigned>(bytes / 4)) {
  std::fill_n(slots_, word_count_, 0);
}

void mailbox::receive(cudaStream_t stream) const {
  // A longer wait is left to the driver, which reports a failed kernel and honours the application's wish to
  // sleep rather than spin.
  using clock = std::chrono::steady_clock;
  clock::time_point const deadline = clock::now() + std::chrono::microseconds(200);
  for (unsigned i = 0; i < word_count_; ++i) {
    while (__atomic_load_n(&slots_[i], __ATOMIC_ACQUIRE) == 0) {
      if (clock::now() < deadline) continue;
      MUSTER_CUDA_CALL(cudaStreamSynchronize, stream);
      break;
    }
    std::memcpy(destination_ + std::size_t{4} * i, &slots_[i], 4);
  }
}

}  // namespace muster::gpu_backend
