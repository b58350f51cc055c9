#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "cpu/keys.hpp"

namespace muster::cpu_backend {

/// The largest and the smallest of floats that are not zero, as bits without a sign. Both are zero if there
/// are none.
template <class Format>
class magnitude_range {
  using bits = typename Format::bits;

 public:
  magnitude_range() = default;
  explicit magnitude_range(batch<bits> values) {
    bits largest = largest_;
    bits below_smallest = below_smallest_;
    // Unprompted, GCC 16 does not vectorise a maximum that is later compared with zero.
#pragma omp simd reduction(max : largest) reduction(min : below_smallest)
    for (std::size_t i = 0; i < values.count; ++i) {
      auto const magnitude = static_cast<bits>(values[i] & (Format::sign - 1U));
      largest = std::max(largest, magnitude);
      below_smallest = std::min(below_smallest, static_cast<bits>(magnitude - 1U));
    }
    largest_ = largest, below_smallest_ = below_smallest;
  }

  void merge(magnitude_range other) {
    largest_ = std::max(largest_, other.largest_);
    below_smallest_ = std::min(below_smallest_, other.below_smallest_);
  }

  [[nodiscard]] bits largest() const { return largest_; }
  [[nodiscard]] bits smallest() const { return static_cast<bits>(below_smallest_ + 1U); }

 private:
  bits largest_ = 0;
  bits below_smallest_ = std::numeric_limits<bits>::max();  // a zero wraps around, and so does not count
};

}  // namespace muster::cpu_backend
