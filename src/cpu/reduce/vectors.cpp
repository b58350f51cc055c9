#include "cpu/reduce/vectors.hpp"

#include <algorithm>

#ifdef __x86_64__
#define MUSTER_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define MUSTER_VECTORISED
#endif

namespace muster::cpu_backend {
namespace {

/// The hardware fetches ahead only within a page, and only while a loop keeps asking.
[[gnu::always_inline]] inline void fetch_ahead(std::byte const* now, std::size_t bytes) {
  for (std::size_t line = 0; line < bytes; line += 64) __builtin_prefetch(now + line + 6144, 0, 2);
}

template <class Bits>
[[gnu::always_inline]] inline Bits highest_of(batch<Bits> keys, core::encoding<Bits> rank) {
  constexpr std::size_t lanes = 128 / sizeof(Bits);
  Bits by_lane[lanes] = {};
  std::size_t i = 0;
  for (; i + lanes <= keys.count; i += lanes) {
    fetch_ahead(keys.bytes + i * sizeof(Bits), sizeof by_lane);
#pragma omp simd
    for (std::size_t lane = 0; lane < lanes; ++lane)
      by_lane[lane] = std::max(by_lane[lane], rank(keys[i + lane]));
  }
  Bits highest = 0;
#pragma omp simd reduction(max : highest)
  for (std::size_t lane = 0; lane < lanes; ++lane) highest = std::max(highest, by_lane[lane]);
  for (; i < keys.count; ++i) highest = std::max(highest, rank(keys[i]));
  return highest;
}

/// Calls `add(lane, bits)` for each value, over enough lanes to keep the adders busy, provided that no sum
/// can round.
template <class Format, std::size_t Lanes, class Add>
[[gnu::always_inline]] inline bool add_in_lanes(batch<typename Format::bits> values, Add add) {
  using bits = typename Format::bits;
  if (!adds_unrounded<Format>(values.count, [=](std::size_t i) { return values[i]; })) return false;
  std::size_t i = 0;
  for (; i + Lanes <= values.count; i += Lanes) {
    fetch_ahead(values.bytes + i * sizeof(bits), Lanes * sizeof(bits));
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
      floats,
      [&](std::size_t lane, std::uint32_t bits) { sums[lane] += core::load_unaligned<float>(&bits); });
  return {{total_of(sums), 0}, is_exact};
}

/// A double has no bits to spare, so its upper and lower halves are summed apart.
MUSTER_VECTORISED unrounded_sum sum_unrounded(batch<std::uint64_t> doubles) {
  double uppers[16] = {};
  double lowers[16] = {};
  bool const is_exact =
      add_in_lanes<core::float64_format, 16>(doubles, [&](std::size_t lane, std::uint64_t bits) {
        std::uint64_t const upper_bits = bits & ~core::low_mask(26);
        auto const upper = core::load_unaligned<double>(&upper_bits);
        uppers[lane] += upper;
        lowers[lane] += core::load_unaligned<double>(&bits) - upper;
      });
  return {{total_of(uppers), total_of(lowers)}, is_exact};
}

}  // namespace muster::cpu_backend
