// Random choices. They decide only how long a call takes, never its result.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/portable.hpp"

namespace muster::core {

/// A seed that no input can have been built against.
inline std::uint64_t fresh_host_seed() {
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
}

/// The SplitMix64 finaliser: random bits from a counter.
MUSTER_PORTABLE std::uint64_t random_bits(std::uint64_t counter) {
  std::uint64_t bits = counter * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

}  // namespace muster::core
