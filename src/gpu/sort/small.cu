// Sorts that are bound by launches rather than by work. Up to one tile takes one launch and no scratch. A few
// tiles take two: each is sorted on its own, and then each item looks itself up in all the others.
#include <cstdint>

#include "core/formats.hpp"
#include "gpu/block/block_sort.cuh"
#include "gpu/block/tile.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = eight_each::threads;
constexpr std::size_t copy_piece = 32 << 10;
constexpr unsigned place_warps = 8;

__device__ __forceinline__ void store_index(record_move const& order, unsigned place, unsigned index) {
  if (order.size == 4) reinterpret_cast<std::uint32_t*>(order.to)[place] = index;
  if (order.size == 8) reinterpret_cast<std::uint64_t*>(order.to)[place] = index;
}

template <class Code>
struct sorted_tiles {
  unsigned tile;  // a power of two, unless there is only one
  unsigned tiles;
  Code* codes;  // a short last tile is filled up with the highest code
  unsigned* indices;
  std::byte* copy;  // of the records, for a sort in place
};

/// With one tile and no `out.codes`, this is the whole sort: the records wait in shared memory, so the output
/// may be the input. Otherwise the first blocks each sort a tile's keys, while any others copy the records.
template <class Code, class Shape>
__global__ void __launch_bounds__(threads, 1)
    sort_tiles(previous_kernel const previous, __grid_constant__ core::key_word const key,
               record_move const records, sorted_tiles<Code> const out) {
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ block_sort_storage<Code> storage;
  block_sorter<Code, Shape> sorter(storage, memory, out.tile);
  auto* const codes = reinterpret_cast<Code*>(memory + Shape::bytes(out.tile));
  std::byte* const tile = memory + Shape::bytes(out.tile, sizeof(Code));
  previous.await();
  auto const total = static_cast<unsigned>(records.count.get());

  if (blockIdx.x >= out.tiles) {
    std::size_t const first = std::size_t{blockIdx.x - out.tiles} * copy_piece;
    if (first >= total * records.size) return;
    return block_copy<threads>(out.copy + first, records.from + first,
                               ::min(total * records.size - first, std::size_t{copy_piece}));
  }
  unsigned const first = blockIdx.x * out.tile;
  if (first >= total) return;
  unsigned const count = ::min(total - first, out.tile);
  bool const moves_records = out.codes == nullptr && records.from != nullptr;

  if (moves_records) start_loading<threads>(tile, records.from, count * records.size);

  auto const read = [&](auto position, auto& batch) {
    key.read_at([&](core::key_field const& field, int k) { return field.values.at(first + position(k)); },
                batch);
  };
  sorter.sort_and_keep(count, read, codes);
  await_copies();

  if (moves_records) return store_in_order<threads>(records.to, tile, records.size, count, sorter.order());
#pragma unroll 1
  for (unsigned rank = threadIdx.x; rank < out.tile; rank += threads) {
    if (out.codes != nullptr) {
      out.codes[first + rank] = rank < count ? codes[sorter.order()[rank]] : ~Code{0};
      if (rank < count) out.indices[first + rank] = first + sorter.order()[rank];
    } else if (rank < count) {
      store_index(records, rank, sorter.order()[rank]);
    }
  }
}

constexpr unsigned searches = most_small_tiles / place_warps;  // for each thread

/// A block takes 32 neighbours of one sorted tile, so that their searches stay close together, and its warps
/// share out the other tiles. An item's place is its rank in its own tile plus the items that precede it in
/// each other one.
template <class Code>
__global__ void __launch_bounds__(place_warps* warp_size)
    place_by_search(previous_kernel const previous, record_move const records, sorted_tiles<Code> const in) {
  __shared__ unsigned places[warp_size];
  __shared__ unsigned indices[warp_size];
  unsigned const first = blockIdx.x * warp_size;
  unsigned const lane = threadIdx.x % warp_size;
  unsigned const own_tile = first / in.tile;
  if (threadIdx.x < warp_size) places[lane] = first % in.tile + lane;
  __syncthreads();
  previous.await();
  auto const total = static_cast<unsigned>(records.count.get());
  if (first >= total) return;
  unsigned const count = ::min(total - first, unsigned{warp_size});
  Code const code = in.codes[first + lane];
  if (threadIdx.x < count) indices[lane] = in.indices[first + lane];

  // In an earlier tile equal codes precede too. A search that has no tile to take repeats the block's own,
  // and is ignored.
  unsigned tile[searches];
  unsigned found[searches];
#pragma unroll
  for (unsigned k = 0; k < searches; ++k) {
    tile[k] = threadIdx.x / warp_size + k * place_warps;
    if (tile[k] * in.tile >= total) tile[k] = own_tile;
    found[k] = tile[k] * in.tile;
  }
  auto const advance = [&](unsigned step) {
    Code seen[searches];
#pragma unroll
    for (unsigned k = 0; k < searches; ++k) seen[k] = tile[k] != own_tile ? in.codes[found[k] + step - 1] : 0;
#pragma unroll
    for (unsigned k = 0; k < searches; ++k) found[k] += step & borrow(seen[k], tile[k], code, own_tile);
  };
#pragma unroll 1
  for (unsigned step = in.tile / 2; step > 0; step /= 2) advance(step);
  advance(1);
  unsigned before = 0;
#pragma unroll
  for (unsigned k = 0; k < searches; ++k) before += tile[k] != own_tile ? found[k] - tile[k] * in.tile : 0;
  atomicAdd(&places[lane], before);
  __syncthreads();

  if (records.from == nullptr) {
    if (threadIdx.x < count) store_index(records, places[lane], indices[lane]);
    return;
  }
  with_width(move_width(records.from, records.to, records.size), [&](auto word) {
    auto const words = static_cast<unsigned>(records.size / sizeof word);
    auto const* const from = reinterpret_cast<decltype(word) const*>(records.from);
    auto* const to = reinterpret_cast<decltype(word)*>(records.to);
    block_move<place_warps * warp_size, 4>(
        count * words, [&](unsigned i) { return from[std::size_t{indices[i / words]} * words + i % words]; },
        [&](unsigned i, auto value) { to[std::size_t{places[i / words]} * words + i % words] = value; });
  });
}

template <class Code>
void launch_tiles(job const& work, sort_task const& task, sorted_tiles<Code> const& tiles, std::size_t blocks,
                  std::size_t record_bytes) {
  with_shape_for(tiles.tile, [&](auto shape) {
    launch(work, sort_tiles<Code, decltype(shape)>,
           {blocks, threads, decltype(shape)::bytes(tiles.tile, sizeof(Code)) + record_bytes},
           task.words.front(), task.records, tiles);
  });
}

}  // namespace

void sort_in_one_block(job const& work, sort_task const& task) {
  core::with_word(task.plan.code_size == 8, [&](auto code) {
    std::size_t const count = task.records.count.capacity;
    launch_tiles<decltype(code)>(work, task, {task.plan.tile, 1, nullptr, nullptr, nullptr}, 1,
                                 task.is_argsort() ? 0 : count * task.records.size);
  });
}

void sort_in_few_tiles(job& work, sort_task const& task) {
  core::with_word(task.plan.code_size == 8, [&](auto code) {
    using code_type = decltype(code);
    record_move records = task.records;
    std::size_t const count = records.count.capacity;
    unsigned const tile = task.plan.tile;
    std::size_t const copied = task.in_place() ? count * records.size : 0;
    sorted_tiles<code_type> const tiles{tile, static_cast<unsigned>(core::divide_up(count, tile)),
                                        work.scratch<code_type>(core::round_up(count, tile)),
                                        work.scratch<unsigned>(count), work.scratch<std::byte>(copied)};
    launch_tiles(work, task, tiles, tiles.tiles + core::divide_up(copied, copy_piece), 0);
    if (task.in_place()) records.from = tiles.copy;
    launch(work, place_by_search<code_type>, {core::divide_up(count, warp_size), place_warps * warp_size},
           records, tiles);
  });
}

}  // namespace muster::gpu_backend
