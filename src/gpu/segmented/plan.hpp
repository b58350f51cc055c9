// How the merge path of a segmented reduction is divided among blocks.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/portable.hpp"
#include "gpu/tuning/shapes.hpp"
#include "gpu/tuning/tuning.hpp"

namespace muster::gpu_backend {

/// At most one wave of blocks that each take `shared_bytes`, unless a warp's share would outgrow 32 bits.
inline std::size_t plan_segmented_blocks(std::size_t cost, std::size_t shared_bytes, tuning const& tuned) {
  std::size_t const wave =
      std::min<std::size_t>(segment_blocks_per_multiprocessor, tuned.shared_bytes / shared_bytes) *
      tuned.multiprocessors;
  std::size_t const wanted = core::divide_up(cost, segment_warps * tuned.segmented.cost_per_warp);
  return std::max(std::min(wanted, wave), core::divide_up(cost, std::size_t{segment_warps} << 30U));
}

}  // namespace muster::gpu_backend
