// The inner loops of the reductions. Each is compiled for several instruction sets, of which the loader picks
// the best.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/encoding.hpp"
#include "cpu/keys.hpp"

namespace muster::cpu_backend {

inline constexpr std::size_t fewest_for_vectors = 32;

std::uint8_t highest_rank(batch<std::uint8_t> keys, core::encoding<std::uint8_t> rank);
std::uint16_t highest_rank(batch<std::uint16_t> keys, core::encoding<std::uint16_t> rank);
std::uint32_t highest_rank(batch<std::uint32_t> keys, core::encoding<std::uint32_t> rank);
std::uint64_t highest_rank(batch<std::uint64_t> keys, core::encoding<std::uint64_t> rank);

/// Whether doubles can add these values, or each half of them if they are doubles, without ever rounding.
/// Then no rounding mode matters. That is so if the exponents of all but the zeros lie close together, as
/// they mostly do, and far from those at which subnormals or infinities could arise.
template <class Format, class BitsAt>
[[gnu::always_inline]] inline bool adds_unrounded(std::size_t count, BitsAt bits_at) {
  using bits = typename Format::bits;
  constexpr bool is_double = sizeof(bits) == 8;
  bits largest = 0;
  bits below_smallest = ~bits{0};  // a zero wraps around, and so does not count
  for (std::size_t i = 0; i < count; ++i) {
    bits const magnitude = bits_at(i) & (Format::sign - 1);
    largest = std::max(largest, magnitude);
    below_smallest = std::min<bits>(below_smallest, magnitude - 1);
  }
  auto const top = static_cast<int>(largest >> (Format::precision - 1));
  auto const bottom = static_cast<int>((below_smallest + 1) >> (Format::precision - 1));
  bool const is_ordinary = bottom >= (is_double ? 64 : 1) && top <= (is_double ? 2000 : 254);
  return largest == 0 ||
         (is_ordinary && (is_double ? 27 : 24) + top - bottom + core::bit_width(count - 1) <= 53);
}

struct unrounded_sum {
  double parts[2];
  bool is_exact;
};

unrounded_sum sum_unrounded(batch<std::uint32_t> floats);
unrounded_sum sum_unrounded(batch<std::uint64_t> doubles);

}  // namespace muster::cpu_backend
