// The sizes on which the kernels and their scratch agree.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/portable.hpp"

namespace muster::handwritten {

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;
inline constexpr unsigned block_threads = 256;
inline constexpr unsigned block_warps = block_threads / warp_threads;

inline constexpr int digit_bits = 8;
inline constexpr unsigned digits = 1U << digit_bits;
inline constexpr unsigned tags_per_thread = 16;
inline constexpr unsigned tile_tags = block_threads * tags_per_thread;

/// Blocks for one thread an item. Never zero, so that an empty reduction still writes its result.
constexpr std::size_t blocks_for(std::size_t items) {
  return std::max<std::size_t>(1, core::divide_up(items, block_threads));
}

}  // namespace muster::handwritten
