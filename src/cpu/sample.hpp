#pragma once

#include <cstddef>
#include <cstdint>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace muster::cpu_backend {

/// Draws one position from each of `size` equal shares of `[0, count)`, so the positions rise.
class stratified_sample {
 public:
  stratified_sample(std::size_t count, std::size_t size) : count_(count), size_(size) {}

  std::size_t operator()(std::size_t i) const {
    std::size_t const first = core::share_begin(count_, size_, i);
    return first + core::random_bits(seed_ + i) % (core::share_begin(count_, size_, i + 1) - first);
  }

 private:
  std::size_t count_;
  std::size_t size_;
  std::uint64_t seed_ = core::fresh_host_seed();
};

}  // namespace muster::cpu_backend
