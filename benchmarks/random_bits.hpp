#pragma once

#include <cstdint>

#include <muster/detail/config.hpp>

namespace bench {

/// The SplitMix64 finaliser: random bits that any thread can compute from an index. No two indices give the
/// same.
MUSTER_HOST_DEVICE inline std::uint64_t scramble(std::uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 30U) * 0xbf58476d1ce4e5b9U;
  x = (x ^ x >> 27U) * 0x94d049bb133111ebU;
  return x ^ x >> 31U;
}

/// In (0, 1).
MUSTER_HOST_DEVICE inline double unit_interval(std::uint64_t bits) {
  return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
}

}  // namespace bench
