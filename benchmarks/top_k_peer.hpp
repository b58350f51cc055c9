#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda_support.hpp"

namespace bench {

/// CUB's `DeviceTopK` came with CCCL 3.2. Null if the benchmarks were built with an earlier one.
extern void (*const cub_top_k)(float const* values, std::size_t count, std::size_t k, float* best,
                               std::uint32_t* indices, peer_scratch scratch);

}  // namespace bench
