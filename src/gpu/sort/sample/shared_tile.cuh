// A tile of items in shared memory, one strip after the other.
#pragma once

#include <cstddef>

#include "gpu/block/tile.cuh"
#include "gpu/sort/sample/level.hpp"

namespace muster::gpu_backend {

template <unsigned Threads>
struct shared_tile {
  items const& data;
  std::byte* memory;
  unsigned capacity;  // a multiple of 16

  /// Calls `visit(strip, shared)`.
  template <class Visit>
  __device__ __forceinline__ void for_each_strip(Visit visit) const {
#pragma unroll 1
    for (int which = 0; which < (data.companion.size != 0 ? 2 : 1); ++which)
      visit(which == 0 ? data.keyed : data.companion, memory + which * capacity * data.keyed.size);
  }

  __device__ __forceinline__ void start_loading(unsigned begin, unsigned count) const {
    for_each_strip([&](strip const& array, std::byte* shared) {
      gpu_backend::start_loading<Threads>(shared, array.from + std::size_t{begin} * array.size,
                                          count * array.size);
    });
  }

  /// Reads the codes at `position(k)`.
  template <class Position, class Code, int Count>
  __device__ __forceinline__ void operator()(Position position, Code (&codes)[Count]) const {
    data.key.read_moved([&](int k) { return memory + position(k) * data.keyed.size; }, codes);
  }

  /// The output's item `begin + i` becomes the one at `order[i]`.
  template <class Order>
  __device__ __forceinline__ void store(unsigned begin, unsigned count, Order const& order) const {
    for_each_strip([&](strip const& array, std::byte const* shared) {
      if (array.to != nullptr)
        store_in_order<Threads>(array.to + std::size_t{begin} * array.size, shared, array.size, count, order);
    });
  }
};

}  // namespace muster::gpu_backend
