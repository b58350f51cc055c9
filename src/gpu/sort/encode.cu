#include "gpu/sort/encode.hpp"

#include <algorithm>
#include <cstdint>

#include "gpu/runtime/launch.cuh"
#include "gpu/sort/move.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr int keys_per_thread = 4;
constexpr unsigned largest_tile = threads * keys_per_thread;

/// Each block encodes the keys of one tile. If `copy.to` is set it first copies the tile's records, which
/// leaves their keys in the cache.
template <class Code, class Index>
__global__ void __launch_bounds__(threads)
    encode_tile(__grid_constant__ core::key_word const word, Index const* order, record_move const copy,
                unsigned tile, Code* codes, Index* indices) {
  await_previous_kernel();
  std::size_t const first = std::size_t{blockIdx.x} * tile;
  auto const count = static_cast<unsigned>(copy.count - first < tile ? copy.count - first : tile);

  if (copy.to != nullptr) {
    std::byte const* const from = copy.from + first * copy.size;
    std::byte* const to = copy.to + first * copy.size;
    with_width(move_width(from, to, count * copy.size), [&](auto unit) {
      using unit_type = decltype(unit);
      block_move<threads, 4>(
          static_cast<unsigned>(count * copy.size / sizeof unit),
          [&](unsigned i) { return reinterpret_cast<unit_type const*>(from)[i]; },
          [&](unsigned i, unit_type value) { reinterpret_cast<unit_type*>(to)[i] = value; });
    });
  }
  if (threadIdx.x >= count) return;

  Index index[keys_per_thread];
  Code code[keys_per_thread];
#pragma unroll
  for (unsigned k = 0; k < keys_per_thread; ++k) {
    std::size_t const i = first + ::min(threadIdx.x + k * threads, count - 1);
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

}  // namespace

template <class Code, class Index>
std::byte const* encode_first_word(job& work, sort_task const& task, Code* codes, Index* indices) {
  record_move copy = task.records;
  copy.to = task.in_place() ? work.scratch<std::byte>(copy.count * copy.size) : nullptr;
  // A multiple of 16 records keeps every tile aligned as the array is.
  constexpr std::size_t tile_bytes = std::size_t{16} << 10U;
  std::size_t const fitting = tile_bytes / copy.size;
  auto const tile = static_cast<unsigned>(
      task.in_place() ? std::clamp<std::size_t>(fitting >= 16 ? fitting / 16 * 16 : fitting, 1, largest_tile)
                      : largest_tile);
  launch(work, encode_tile<Code, Index>, {core::divide_up(copy.count, tile), threads}, task.words.front(),
         nullptr, copy, tile, codes, indices);
  return task.in_place() ? copy.to : copy.from;
}

template <class Code, class Index>
void encode_in_order(job const& work, core::key_word const& word, Index const* order, std::size_t count,
                     Code* codes) {
  launch(work, encode_tile<Code, Index>, {core::divide_up(count, largest_tile), threads}, word, order,
         {nullptr, nullptr, count, 0}, largest_tile, codes, nullptr);
}

#define MUSTER_INSTANTIATE(Code, Index)                                               \
  template std::byte const* encode_first_word(job&, sort_task const&, Code*, Index*); \
  template void encode_in_order(job const&, core::key_word const&, Index const*, std::size_t, Code*)

MUSTER_INSTANTIATE(std::uint32_t, std::uint32_t);
MUSTER_INSTANTIATE(std::uint64_t, std::uint32_t);
MUSTER_INSTANTIATE(std::uint32_t, std::uint64_t);
MUSTER_INSTANTIATE(std::uint64_t, std::uint64_t);

}  // namespace muster::gpu_backend
