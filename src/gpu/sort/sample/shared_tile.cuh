// A tile of items in shared memory, with the columns that they came in, one after the other.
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

  /// Calls `visit(from, width, shared)`.
  template <class Visit>
  __device__ __forceinline__ void for_each_column(Visit visit) const {
    unsigned offset = 0;
#pragma unroll 1
    for (int i = 0; i < data.from.column_count; ++i) {
      auto const width = static_cast<unsigned>(data.from.columns[i].width);
      visit(data.from.columns[i].first, width, memory + offset);
      offset += capacity * width;
    }
  }

  /// Calls `visit(to, width, shared)` for each column of the output that is wanted. Unless `is_joined`, they
  /// are the tile's own columns.
  template <class Visit>
  __device__ __forceinline__ void for_each_output(Visit visit) const {
    unsigned offset = 0;
#pragma unroll 1
    for (int i = 0; i < data.to.column_count; ++i) {
      auto const width = static_cast<unsigned>(data.to.columns[i].width);
      if (data.to.columns[i].first != nullptr) visit(data.to.columns[i].first, width, memory + offset);
      offset += is_joined() ? width : capacity * width;
    }
  }

  /// Whether the tile holds whole items, which leave it as columns.
  [[nodiscard]] __device__ bool is_joined() const { return data.from.column_count < data.to.column_count; }

  __device__ __forceinline__ void start_loading(unsigned begin, unsigned count) const {
    for_each_column([&](std::byte const* from, unsigned width, std::byte* shared) {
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
    for_each_output([&](std::byte* to, unsigned width, std::byte const* shared) {
      to += std::size_t{begin} * width;
      if (data.from.column_count == data.to.column_count)
        return store_in_order<Threads>(to, shared, width, count, order);
      // A thread takes the same word of each of its items, so it finds that word's column once.
      unsigned const words = width / sizeof(joined_word);
      unsigned const step = Threads / words;
      if (threadIdx.x >= step * words) return;
      unsigned offset = threadIdx.x % words * sizeof(joined_word);
      auto stride = static_cast<unsigned>(data.from.columns[0].width);
#pragma unroll 1
      for (int i = 1; offset >= stride; stride = static_cast<unsigned>(data.from.columns[i++].width))
        shared += capacity * stride, offset -= stride;
      auto* next = reinterpret_cast<joined_word*>(to) + threadIdx.x;
#pragma unroll 4
      for (unsigned item = threadIdx.x / words; item < count; item += step, next += step * words)
        *next = core::load_aligned<joined_word>(shared + offset + order[item] * stride);
    });
  }
};

}  // namespace muster::gpu_backend
