#include "gpu/primitives/encode.hpp"

#include <algorithm>
#include <cstdint>

#include "gpu/block/move.cuh"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr int keys_per_thread = 4;
constexpr unsigned largest_tile = threads * keys_per_thread;

/// Encodes the keys of one tile. If `copy.to` is set it first copies the tile's records, which leaves their
/// keys in the cache.
template <class Code, class Index>
__device__ __forceinline__ void encode_tile(core::key_word const& word, Index const* order,
                                            record_move const& copy, std::size_t first, unsigned count,
                                            Code* codes, Index* indices) {
  if (copy.to != nullptr)
    block_copy<threads>(copy.to + first * copy.size, copy.from + first * copy.size, count * copy.size);
  if (threadIdx.x >= count) return;

  Index index[keys_per_thread];
  Code code[keys_per_thread];
#pragma unroll
  for (unsigned k = 0; k < keys_per_thread; ++k) {
    // A thread reads no key but its own, as the codes may overwrite them.
    std::size_t const i = first + threadIdx.x + (threadIdx.x + k * threads < count ? k * threads : 0);
    index[k] = order != nullptr ? order[i] : static_cast<Index>(i);
  }
  word.read(index, code);
#pragma unroll
  for (unsigned k = 0; k < keys_per_thread; ++k) {
    if (unsigned const i = threadIdx.x + k * threads; i < count) {
      codes[first + i] = code[k];
      if (indices != nullptr) indices[first + i] = index[k];
    }
  }
}

template <class Code, class Index>
__global__ void __launch_bounds__(threads, 4)
    encode_tiles(previous_kernel const previous, __grid_constant__ core::key_word const word,
                 Index const* order, record_move const copy, std::size_t tile, Code* codes, Index* indices) {
  previous.await();
  std::size_t const count = copy.count.get();
  for (std::size_t first = blockIdx.x * tile; first < count; first += gridDim.x * tile) {
    encode_tile(word, order, copy, first, static_cast<unsigned>(::min(count - first, tile)), codes, indices);
  }
}

}  // namespace

template <class Code, class Index>
void encode_and_copy(job const& work, core::key_word const& word, record_move const& copy, Code* codes,
                     Index* indices) {
  // A multiple of 16 records keeps every tile aligned as the array is.
  std::size_t const fitting = (std::size_t{16} << 10U) / copy.size;
  std::size_t const tile =
      copy.to == nullptr
          ? largest_tile
          : std::clamp<std::size_t>(fitting >= 16 ? fitting / 16 * 16 : fitting, 1, largest_tile);
  launch(work, encode_tiles<Code, Index>,
         {sweeping_blocks(work, core::divide_up(copy.count.capacity, tile)), threads}, word, nullptr, copy,
         tile, codes, indices);
}

template <class Code, class Index>
void encode_in_order(job const& work, core::key_word const& word, Index const* order, core::live_count count,
                     Code* codes) {
  launch(work, encode_tiles<Code, Index>,
         {sweeping_blocks(work, core::divide_up(count.capacity, largest_tile)), threads}, word, order,
         {nullptr, nullptr, count, 0}, largest_tile, codes, nullptr);
}

#define MUSTER_INSTANTIATE(Code, Index)                                                                \
  template void encode_and_copy(job const&, core::key_word const&, record_move const&, Code*, Index*); \
  template void encode_in_order(job const&, core::key_word const&, Index const*, core::live_count, Code*)

MUSTER_INSTANTIATE(std::uint32_t, std::uint32_t);
MUSTER_INSTANTIATE(std::uint64_t, std::uint32_t);
MUSTER_INSTANTIATE(std::uint32_t, std::uint64_t);
MUSTER_INSTANTIATE(std::uint64_t, std::uint64_t);

}  // namespace muster::gpu_backend
