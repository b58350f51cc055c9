// A tile of items in shared memory, one column after the other.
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

  /// Calls `visit(from, to, width, shared)`.
  template <class Visit>
  __device__ __forceinline__ void for_each_column(Visit visit) const {
    unsigned offset = 0;
#pragma unroll 1
    for (int i = 0; i < data.from.column_count; ++i) {
      auto const width = static_cast<unsigned>(data.from.columns[i].width);
      visit(data.from.columns[i].first, data.to.columns[i].first, width, memory + offset);
      offset += capacity * width;
    }
  }

  __device__ __forceinline__ void start_loading(unsigned begin, unsigned count) const {
    for_each_column([&](std::byte const* from, std::byte* /*to*/, unsigned width, std::byte* shared) {
      gpu_backend::start_loading<Threads>(shared, from + std::size_t{begin} * width, count * width);
    });
  }

  /// Reads the codes at `position(k)`.
  template <class Position, class Code, int Count>
  __device__ __forceinline__ void operator()(Position position, Code (&codes)[Count]) const {
    auto const width = static_cast<unsigned>(data.from.columns[0].width);
    data.key.read_moved([&](int k) { return memory + position(k) * width; }, codes);
  }

  /// The output's item `begin + i` becomes the one at `order[i]`.
  template <class Order>
  __device__ __forceinline__ void store(unsigned begin, unsigned count, Order const& order) const {
    for_each_column([&](std::byte const* /*from*/, std::byte* to, unsigned width, std::byte const* shared) {
      if (to != nullptr)
        store_in_order<Threads>(to + std::size_t{begin} * width, shared, width, count, order);
    });
  }
};

}  // namespace muster::gpu_backend
