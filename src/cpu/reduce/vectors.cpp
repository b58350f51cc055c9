#include "cpu/reduce/vectors.hpp"

#include <algorithm>

#ifdef __x86_64__
#define MUSTER_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define MUSTER_VECTORISED
#endif

namespace muster::cpu_backend {
namespace {

template <class Bits>
[[gnu::always_inline]] inline Bits highest_of(batch<Bits> keys, core::encoding<Bits> rank) {
  Bits highest = 0;
  for (std::size_t i = 0; i < keys.count; ++i) highest = std::max(highest, rank(keys[i]));
  return highest;
}

/// Calls `add(lane, bits)` for each value, over enough lanes to keep the adders busy, provided that the
/// exponents of all but the zeros lie in `[lowest, highest]`, and so close that the sum has at most
/// `spare_bits` more bits than a value.
template <class Format, std::size_t Lanes, class Add>
[[gnu::always_inline]] inline bool add_in_lanes(batch<typename Format::bits> values, int lowest, int highest,
                                                int spare_bits, Add add) {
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
  if (largest == 0) return true;
  if (bottom < lowest || top > highest || top - bottom + core::bit_width(values.count - 1) > spare_bits)
    return false;

  std::size_t i = 0;
  for (; i + Lanes <= values.count; i += Lanes) {
    // These values are in the cache by now, and memory would stand idle.
    for (std::size_t line = 0; line < Lanes * sizeof(bits); line += 64)
      __builtin_prefetch(values.bytes + (values.count + i) * sizeof(bits) + line);
    for (std::size_t lane = 0; lane < Lanes; ++lane) add(lane, values[i + lane]);
  }
  for (; i < values.count; ++i) add(0, values[i]);
  return true;
}

template <std::size_t Lanes>
[[gnu::always_inline]] inline double total_of(double (&lanes)[Lanes]) {
  for (std::size_t half = Lanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

}  // namespace

MUSTER_VECTORISED std::uint8_t highest_rank(batch<std::uint8_t> keys, core::encoding<std::uint8_t> rank) {
  return highest_of(keys, rank);
}
MUSTER_VECTORISED std::uint16_t highest_rank(batch<std::uint16_t> keys, core::encoding<std::uint16_t> rank) {
  return highest_of(keys, rank);
}
MUSTER_VECTORISED std::uint32_t highest_rank(batch<std::uint32_t> keys, core::encoding<std::uint32_t> rank) {
  return highest_of(keys, rank);
}
MUSTER_VECTORISED std::uint64_t highest_rank(batch<std::uint64_t> keys, core::encoding<std::uint64_t> rank) {
  return highest_of(keys, rank);
}

MUSTER_VECTORISED unrounded_sum sum_unrounded(batch<std::uint32_t> floats) {
  double sums[32] = {};
  bool const is_exact = add_in_lanes<core::float32_format, 32>(
      floats, 1, 254, 53 - 24,
      [&](std::size_t lane, std::uint32_t bits) { sums[lane] += core::load_unaligned<float>(&bits); });
  return {{total_of(sums), 0}, is_exact};
}

/// A double has no bits to spare, so its upper and lower halves are summed apart.
MUSTER_VECTORISED unrounded_sum sum_unrounded(batch<std::uint64_t> doubles) {
  double uppers[16] = {};
  double lowers[16] = {};
  bool const is_exact = add_in_lanes<core::float64_format, 16>(
      doubles, 64, 2000, 53 - 27, [&](std::size_t lane, std::uint64_t bits) {
        std::uint64_t const upper_bits = bits & ~core::low_mask(26);
        auto const upper = core::load_unaligned<double>(&upper_bits);
        uppers[lane] += upper;
        lowers[lane] += core::load_unaligned<double>(&bits) - upper;
      });
  return {{total_of(uppers), total_of(lowers)}, is_exact};
}

}  // namespace muster::cpu_backend
