// The one place that starts threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <exception>

namespace muster::cpu_backend {

/// An even division of `count` elements among threads. Small inputs get one share, and no thread is started.
class shares {
 public:
  explicit shares(std::size_t count, std::size_t smallest_share = std::size_t{1} << 15U) : count_(count) {
    if (count >= 2 * smallest_share && omp_in_parallel() == 0) {
      size_ = std::min(count / smallest_share, static_cast<std::size_t>(omp_get_max_threads()));
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t begin(std::size_t share) const {
    return count_ / size_ * share + std::min(share, count_ % size_);
  }

  /// Calls `work(share, begin, end)` for each share. An exception, as from a key function, reaches the
  /// caller.
  template <class Work>
  void run(Work const& work) const {
    if (size_ == 1) return work(std::size_t{0}, std::size_t{0}, count_);
    std::exception_ptr failure;
#pragma omp parallel for schedule(static) num_threads(size_)
    for (std::size_t share = 0; share < size_; ++share) {
      try {
        work(share, begin(share), begin(share + 1));
      } catch (...) {
#pragma omp critical(muster_failure)
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  std::size_t count_;
  std::size_t size_ = 1;
};

/// Calls `work(begin, end)` over `[0, count)`.
template <class Work>
void parallel_for(std::size_t count, Work const& work) {
  shares(count).run([&](std::size_t /*share*/, std::size_t begin, std::size_t end) { work(begin, end); });
}

}  // namespace muster::cpu_backend
