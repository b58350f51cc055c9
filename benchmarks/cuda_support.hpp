#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "random_bits.hpp"

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Uninitialised device memory from CUDA's default pool, which the benchmarks set to keep what is freed.
template <class T>
class buffer {
 public:
  explicit buffer(std::size_t count) : count_(count) {
    check(cudaMallocAsync(&memory_, count * sizeof(T), nullptr));
  }
  buffer(buffer const&) = delete;
  buffer& operator=(buffer const&) = delete;
  ~buffer() { static_cast<void>(cudaFreeAsync(memory_, nullptr)); }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_); }
  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  void* memory_ = nullptr;
  std::size_t count_;
};

template <class T>
T read(T const* on_device) {
  T value{};
  check(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

/// Scratch for the peers, ready before the timer starts. It is also a Thrust allocator.
struct peer_scratch {
  using value_type = char;
  char* memory;
  std::size_t bytes;

  [[nodiscard]] char* allocate(std::ptrdiff_t wanted) const {
    if (static_cast<std::size_t>(wanted) > bytes) throw std::length_error("the peers' scratch is too small");
    return memory;
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
};

}  // namespace bench
