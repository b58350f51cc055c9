#pragma once

#include <cstdint>
#include <cub/warp/warp_reduce.cuh>

#include "core/result_image.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

/// The whole block writes one result. A thread fetches one byte, which keeps this code short: it runs once,
/// on the critical path, and from a cold instruction cache.
__device__ __forceinline__ void publish(core::result_image const& image, result_sink sink) {
  using quad_reduce = cub::WarpReduce<std::uint32_t, 4>;
  __shared__ typename quad_reduce::TempStorage storage[reduce_threads / 4];
#pragma unroll 1
  for (unsigned byte = threadIdx.x; byte < 4 * sink.word_count; byte += reduce_threads) {
    std::uint32_t const word = quad_reduce(storage[threadIdx.x / 4])
                                   .Sum(static_cast<std::uint32_t>(image[byte]) << (8 * (byte % 4)));
    if (byte % 4 == 0) sink.write(byte / 4, word);
  }
}

}  // namespace muster::gpu_backend
