#include <algorithm>

#include "gpu/block/move.cuh"
#include "gpu/primitives/tags.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr int keys_per_thread = 4;
constexpr unsigned largest_tile = threads * keys_per_thread;

struct encode_task {
  core::key_word word;
  core::table tags;
  bool has_indices;  // otherwise they are written too
  std::size_t tile = largest_tile;
  core::column records{};
  std::byte* copy = nullptr;
};

/// A tile's records are copied first, which leaves their keys in the cache.
template <class Code, class Index>
__global__ void __launch_bounds__(threads, 4)
    encode_tiles(previous_kernel const previous, __grid_constant__ encode_task const task, Code* codes,
                 Index* indices) {
  previous.await();
  std::size_t const total = task.tags.count.get();
  for (std::size_t first = blockIdx.x * task.tile; first < total; first += gridDim.x * task.tile) {
    auto const count = static_cast<unsigned>(::min(total - first, task.tile));
    if (task.copy != nullptr)
      block_copy<threads>(task.copy + first * task.records.width, task.records.at(first),
                          count * task.records.width);
    if (threadIdx.x >= count) continue;

    Index index[keys_per_thread];
    Code code[keys_per_thread];
#pragma unroll
    for (unsigned k = 0; k < keys_per_thread; ++k) {
      // A thread reads no key but its own, as the codes may overwrite them.
      std::size_t const i = first + threadIdx.x + (threadIdx.x + k * threads < count ? k * threads : 0);
      index[k] = task.has_indices ? indices[i] : static_cast<Index>(i);
    }
    task.word.read(index, code);
#pragma unroll
    for (unsigned k = 0; k < keys_per_thread; ++k) {
      if (unsigned const i = threadIdx.x + k * threads; i < count) {
        codes[first + i] = code[k];
        if (!task.has_indices) indices[first + i] = index[k];
      }
    }
  }
}

void encode(job const& work, encode_task const& task) {
  with_integers(task.tags.columns[0], [&](auto* codes) {
    with_integers(task.tags.columns[1], [&](auto* indices) {
      launch(work, encode_tiles<std::decay_t<decltype(*codes)>, std::decay_t<decltype(*indices)>>,
             {sweeping_blocks(work, core::divide_up(task.tags.size(), task.tile)), threads}, task, codes,
             indices);
    });
  });
}

}  // namespace

void encode_and_copy(job const& work, core::key_word const& word, core::table const& tags,
                     core::column records, std::byte* copy) {
  if (copy == nullptr) return encode(work, {word, tags, false});
  // A multiple of 16 records keeps every tile aligned as the array is.
  std::size_t const fitting = (std::size_t{16} << 10U) / records.width;
  std::size_t const tile =
      std::clamp<std::size_t>(fitting >= 16 ? fitting / 16 * 16 : fitting, 1, largest_tile);
  encode(work, {word, tags, false, tile, records, copy});
}

void encode_in_order(job const& work, core::key_word const& word, core::table const& tags) {
  encode(work, {word, tags, true});
}

}  // namespace muster::gpu_backend
