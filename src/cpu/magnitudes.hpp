#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cpu/keys.hpp"

namespace muster::cpu_backend {

/// The highest and the lowest exponent field of floats that are not zero. Both are zero if there are none.
template <class Format>
class magnitude_range {
  using bits = typename Format::bits;
  /// AVX2 has no minimum of 64-bit integers, so a double's lower word counts only as being zero or not.
  static constexpr int dropped_bits = sizeof(bits) == 8 ? 32 : 0;
  static constexpr int fraction_bits = Format::precision - 1 - dropped_bits;

 public:
  magnitude_range() = default;
  explicit magnitude_range(batch<bits> values) {
    std::uint32_t largest = largest_;
    std::uint32_t below_smallest = below_smallest_;
    // Unprompted, GCC 16 does not vectorise a maximum that is later compared with zero.
#pragma omp simd reduction(max : largest) reduction(min : below_smallest)
    for (std::size_t i = 0; i < values.count; ++i) {
      auto magnitude = static_cast<std::uint32_t>((values[i] & (Format::sign - 1U)) >> dropped_bits);
      if constexpr (dropped_bits > 0) magnitude |= static_cast<std::uint32_t>(values[i]) != 0 ? 1 : 0;
      largest = std::max(largest, magnitude);
      below_smallest = std::min(below_smallest, magnitude - 1);
    }
    largest_ = largest, below_smallest_ = below_smallest;
  }

  void merge(magnitude_range other) {
    largest_ = std::max(largest_, other.largest_);
    below_smallest_ = std::min(below_smallest_, other.below_smallest_);
  }

  [[nodiscard]] bool are_all_zero() const { return largest_ == 0; }
  [[nodiscard]] int highest_exponent() const { return static_cast<int>(largest_ >> fraction_bits); }
  [[nodiscard]] int lowest_exponent() const {
    return static_cast<int>((below_smallest_ + 1) >> fraction_bits);
  }

 private:
  std::uint32_t largest_ = 0;
  std::uint32_t below_smallest_ = ~std::uint32_t{0};  // a zero wraps around, and so does not count
};

}  // namespace muster::cpu_backend
