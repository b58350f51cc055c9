// Exact sums in doubles. They give up unless no addition rounds, so no rounding mode matters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "cpu/keys.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

/// The sum of floats, or of the upper and of the lower halves of doubles, which have no bits to spare.
struct unrounded_sum {
  double upper;
  double lower;
};

/// Doubles can add the values if the exponents of all but the zeros lie close together, as they mostly do,
/// and far from those at which subnormals or infinities could arise.
template <class Format>
bool adds_unrounded(batch<typename Format::bits> values) {
  using bits = typename Format::bits;
  bits largest = 0;
  bits below_smallest = ~bits{0};  // a zero wraps around, and so does not count
  for (std::size_t i = 0; i < values.count; ++i) {
    bits const magnitude = values[i] & (Format::sign - 1);
    largest = std::max(largest, magnitude);
    below_smallest = std::min<bits>(below_smallest, magnitude - 1);
  }
  auto const top = static_cast<int>(largest >> (Format::precision - 1));
  auto const bottom = static_cast<int>((below_smallest + 1) >> (Format::precision - 1));
  constexpr bool is_double = sizeof(bits) == 8;
  bool const is_ordinary = bottom >= (is_double ? 64 : 1) && top <= (is_double ? 2000 : 254);
  return largest == 0 ||
         (is_ordinary && (is_double ? 27 : 24) + top - bottom + core::bit_width(values.count - 1) <= 53);
}

inline unrounded_sum halves_of(std::uint64_t bits) {
  std::uint64_t const upper_bits = bits & ~core::low_mask(26);
  auto const upper = core::load_unaligned<double>(&upper_bits);
  return {upper, core::load_unaligned<double>(&bits) - upper};
}

inline unrounded_sum halves_of(std::uint32_t bits) { return {core::load_unaligned<float>(&bits), 0}; }

template <std::size_t Lanes, class Bits>
unrounded_sum sum_in_lanes(batch<Bits> values) {
  double uppers[Lanes] = {};
  double lowers[Lanes] = {};
  auto const add = [&](std::size_t lane, unrounded_sum part) {
    uppers[lane] += part.upper;
    if constexpr (sizeof(Bits) == 8) lowers[lane] += part.lower;
  };
  std::size_t i = 0;
  for (; i + Lanes <= values.count; i += Lanes) {
    if (Lanes > 1) fetch_ahead(values.at(i), Lanes * sizeof(Bits));
    for (std::size_t lane = 0; lane < Lanes; ++lane) add(lane, halves_of(values[i + lane]));
  }
  for (; i < values.count; ++i) add(0, halves_of(values[i]));
  for (std::size_t half = Lanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) add(lane, {uppers[lane + half], lowers[lane + half]});
  }
  return {uppers[0], lowers[0]};
}

template <class Format>
std::optional<unrounded_sum> sum_unrounded(batch<typename Format::bits> values) {
  return vectorised([=]() -> std::optional<unrounded_sum> {
    constexpr std::size_t lanes = 128 / sizeof(typename Format::bits);  // enough to keep the adders busy
    if (!adds_unrounded<Format>(values)) return std::nullopt;
    return values.count < lanes ? sum_in_lanes<1>(values) : sum_in_lanes<lanes>(values);
  });
}

/// `before[i]` becomes the sum of the first `i` values, for `i` up to their count.
template <class Format>
bool accumulate_unrounded(batch<typename Format::bits> values, unrounded_sum* before) {
  return vectorised([=] {
    if (!adds_unrounded<Format>(values)) return false;
    unrounded_sum sum = before[0] = {};
    for (std::size_t i = 0; i < values.count; ++i) {
      unrounded_sum const halves = halves_of(values[i]);
      before[i + 1] = {sum.upper += halves.upper, sum.lower += halves.lower};
    }
    return true;
  });
}

}  // namespace muster::cpu_backend
