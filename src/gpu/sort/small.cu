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
               core::column const input, core::table const output, sorted_tiles<Code> const out) {
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ block_sort_storage<Code> storage;
  block_sorter<Code, Shape> sorter(storage, memory, out.tile);
  auto* const codes = reinterpret_cast<Code*>(memory + Shape::bytes(out.tile));
  std::byte* const tile = memory + Shape::bytes(out.tile, sizeof(Code));
  previous.await();
  auto const total = static_cast<unsigned>(output.count.get());

  if (blockIdx.x >= out.tiles) {
    std::size_t const first = std::size_t{blockIdx.x - out.tiles} * copy_piece;
    if (first >= total * input.width) return;
    return block_copy<threads>(out.copy + first, input.first + first,
                               ::min(total * input.width - first, std::size_t{copy_piece}));
  }
  unsigned const first = blockIdx.x * out.tile;
  if (first >= total) return;
  unsigned const count = ::min(total - first, out.tile);
  bool const moves_records = out.codes == nullptr && input.first != nullptr;

  if (moves_records) start_loading<threads>(tile, input.first, count * input.width);

  auto const read = [&](auto position, auto& batch) {
    key.read_at([&](core::key_field const& field, int k) { return field.values.at(first + position(k)); },
                batch);
  };
  sorter.sort_and_keep(count, read, codes);
  await_copies();

  if (moves_records) return store_in_order<threads>(output.data(), tile, input.width, count, sorter.order());
#pragma unroll 1
  for (unsigned rank = threadIdx.x; rank < out.tile; rank += threads) {
    if (out.codes != nullptr) {
      out.codes[first + rank] = rank < count ? codes[sorter.order()[rank]] : ~Code{0};
      if (rank < count) out.indices[first + rank] = first + sorter.order()[rank];
    } else if (rank < count) {
      core::set_index(output.columns[0], rank, sorter.order()[rank]);
    }
  }
}

constexpr unsigned searches = most_small_tiles / place_warps;  // for each thread

/// A block takes 32 neighbours of one sorted tile, so that their searches stay close together, and its warps
/// share out the other tiles. An item's place is its rank in its own tile plus the items that precede it in
/// each other one.
template <class Code>
__global__ void __launch_bounds__(place_warps* warp_size)
    place_by_search(previous_kernel const previous, core::column const input, core::table const output,
                    sorted_tiles<Code> const in) {
  __shared__ unsigned places[warp_size];
  __shared__ unsigned indices[warp_size];
  unsigned const first = blockIdx.x * warp_size;
  unsigned const lane = threadIdx.x % warp_size;
  unsigned const own_tile = first / in.tile;
  if (threadIdx.x < warp_size) places[lane] = first % in.tile + lane;
  __syncthreads();
  previous.await();
  auto const total = static_cast<unsigned>(output.count.get());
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

  if (input.first == nullptr) {
    if (threadIdx.x < count) core::set_index(output.columns[0], places[lane], indices[lane]);
    return;
  }
  with_width(move_width(input.first, output.data(), input.width), [&](auto word) {
    auto const words = static_cast<unsigned>(input.width / sizeof word);
    auto const* const from = reinterpret_cast<decltype(word) const*>(input.first);
    auto* const to = reinterpret_cast<decltype(word)*>(output.data());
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
           task.words.front(), task.input.columns[0], task.output, tiles);
  });
}

}  // namespace

void sort_in_one_block(job const& work, sort_task const& task) {
  core::with_word(task.plan.code_size == 8, [&](auto code) {
    launch_tiles<decltype(code)>(work, task, {task.plan.tile, 1, nullptr, nullptr, nullptr}, 1,
                                 task.is_argsort() ? 0 : task.output.bytes());
  });
}

void sort_in_few_tiles(job& work, sort_task const& task) {
  core::with_word(task.plan.code_size == 8, [&](auto code) {
    using code_type = decltype(code);
    core::column input = task.input.columns[0];
    std::size_t const count = task.output.size();
    unsigned const tile = task.plan.tile;
    std::size_t const copied = task.in_place() ? task.output.bytes() : 0;
    sorted_tiles<code_type> const tiles{tile, static_cast<unsigned>(core::divide_up(count, tile)),
                                        work.scratch<code_type>(core::round_up(count, tile)),
                                        work.scratch<unsigned>(count), work.scratch<std::byte>(copied)};
    launch_tiles(work, task, tiles, tiles.tiles + core::divide_up(copied, copy_piece), 0);
    if (task.in_place()) input.first = tiles.copy;
    launch(work, place_by_search<code_type>, {core::divide_up(count, warp_size), place_warps * warp_size},
           input, task.output, tiles);
  });
}

}  // namespace muster::gpu_backend
