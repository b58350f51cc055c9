// For kernels that do little but load and store.
#pragma once

#include <cstddef>

#include "gpu/block/move.cuh"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

inline constexpr unsigned grid_move_threads = 256;
inline constexpr unsigned grid_move_in_flight = 4;

inline grid sweep_of(job const& work, std::size_t count) {
  return {sweeping_blocks(work, core::divide_up(count, grid_move_threads * grid_move_in_flight)),
          grid_move_threads};
}

/// Calls `store(i, load(i))` for each `i` below `count`, across the grid.
template <class Load, class Store>
__device__ __forceinline__ void grid_move(std::size_t count, Load load, Store store) {
  constexpr std::size_t tile = grid_move_threads * grid_move_in_flight;
  for (std::size_t first = blockIdx.x * tile; first < count; first += gridDim.x * tile) {
    block_move<grid_move_threads, grid_move_in_flight>(
        static_cast<unsigned>(::min(count - first, tile)), [&](unsigned i) { return load(first + i); },
        [&](unsigned i, auto value) { store(first + i, value); });
  }
}

}  // namespace muster::gpu_backend
