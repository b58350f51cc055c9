// The application's own GPU work, for tests of what waits for it and what does not.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>

#include "support/cuda_check.hpp"

namespace muster::test {

/// Queues a kernel that writes `value` to each element, but only after 20 ms.
void fill_soon(cudaStream_t queue, int* values, int count, int value);

class pinned_ints {
 public:
  explicit pinned_ints(std::size_t count) : count_(count) {
    check(cudaMallocHost(reinterpret_cast<void**>(&data_), count * sizeof(int)));
    std::fill_n(data_, count, 0);
  }
  pinned_ints(pinned_ints const&) = delete;
  pinned_ints& operator=(pinned_ints const&) = delete;
  ~pinned_ints() { EXPECT_EQ(cudaFreeHost(data_), cudaSuccess); }

  [[nodiscard]] int* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  int* data_ = nullptr;
  std::size_t count_;
};

/// Keeps a stream busy until it is destroyed, or for a few seconds, with one thread or with the whole GPU.
class blockage {
 public:
  explicit blockage(cudaStream_t queue, bool fills_gpu = false);
  blockage(blockage const&) = delete;
  blockage& operator=(blockage const&) = delete;
  ~blockage();

  /// If not, something has waited for it.
  [[nodiscard]] bool holds() const { return cudaStreamQuery(queue_) == cudaErrorNotReady; }

 private:
  cudaStream_t queue_;
  pinned_ints released_{1};
};

}  // namespace muster::test
