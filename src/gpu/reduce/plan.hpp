// How a reduction's input is divided among blocks.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/portable.hpp"
#include "gpu/tuning/shapes.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

struct reduce_plan {
  std::size_t blocks;
  unsigned share;           // elements for each block
  std::size_t most_blocks;  // for this count or a lower one, so that scratch never shrinks as the count grows
};

/// A multiple of 128, so that every share starts on a cache line if the array does.
MUSTER_PORTABLE std::size_t share_for(std::size_t count, std::size_t blocks) {
  return core::round_up(core::divide_up(count, blocks), 128);
}

/// A small input gets one block, which needs no scratch and no second step. A large one gets whole waves of
/// blocks, so that all multiprocessors finish together.
inline reduce_plan plan_reduction(std::size_t count, std::size_t stride, tuning const& tuned) {
  std::size_t const bytes_read = count * std::clamp<std::size_t>(stride, 4, 32);  // at most a sector each
  if (bytes_read <= tuned.reduce.one_block_bytes) return {1, static_cast<unsigned>(count), 1};
  std::size_t const wave = std::size_t{reduce_blocks_per_multiprocessor} * tuned.multiprocessors;
  std::size_t const blocks = std::min(core::divide_up(bytes_read, tuned.reduce.bytes_per_block),
                                      core::divide_up(count, wave * largest_share) * wave);
  std::size_t const share = share_for(count, blocks);
  return {core::divide_up(count, share), static_cast<unsigned>(share), blocks};
}

}  // namespace muster::gpu_backend
