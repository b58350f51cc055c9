// Random choices in kernels.
#pragma once

#include <cstdint>

#include "core/random.hpp"

namespace muster::gpu_backend {

/// A seed that no input can have been built against.
__device__ __forceinline__ std::uint32_t fresh_seed() {
  return static_cast<std::uint32_t>(clock()) + blockIdx.x * 0x9e3779b9U;
}

/// Random in its upper bits.
__device__ __forceinline__ std::uint32_t scramble(std::uint32_t bits) {
  bits *= 0x9e3779b1U;
  bits = (bits ^ bits >> 15U) * 0x85ebca6bU;
  return (bits ^ bits >> 13U) * 0xc2b2ae35U;
}

/// A random position in the `index`-th of `samples` equal parts of `[0, count)`. Positions rise with the
/// index.
__device__ __forceinline__ unsigned sample_position(unsigned index, unsigned samples, unsigned count,
                                                    std::uint32_t seed) {
  unsigned const step = count / samples;
  unsigned const longer = count % samples;
  return index * step + ::min(index, longer) +
         __umulhi(scramble(index + seed), step + (index < longer ? 1 : 0));
}

}  // namespace muster::gpu_backend
