// The offsets of cells, by the binary search of `core::cell_search`, with few steps that wait for memory. Few
// cells search the keys, and many are searched for in each tile of keys.
#include <algorithm>
#include <cstdint>

#include "core/cell_search.hpp"
#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/block/collectives.cuh"
#include "gpu/block/move.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/segmented/plan.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr int steps_at_once = 5;

/// The answers of a warp's cells lie from `low` to `high`.
template <class Position>
struct bracket {
  Position low;
  Position high;
};

/// The lanes load all 31 keys that the next five steps could want, for the first cell and for the last, until
/// those two have parted or no more than `spared_bits` of the answer are open.
template <class Position, class Search>
__device__ __forceinline__ bracket<Position> narrow(Search const& search, Position count,
                                                    std::size_t first_cell, std::size_t last_cell,
                                                    int spared_bits = 0) {
  Position starts[2] = {};
  int open_bits = core::bit_width(count);
  while (open_bits > spared_bits && (starts[1] - starts[0]) >> open_bits <= 1) {
    int const steps = ::min(open_bits - spared_bits, steps_at_once);
    open_bits -= steps;
    typename Search::code keys[2];
    bool exists[2];
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      Position const next = starts[side] | Position{threadIdx.x % (1U << steps)} << open_bits;
      exists[side] = next > starts[side] && next <= count;
      keys[side] = exists[side] ? search.load(next - 1) : 0;
    }
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      unsigned const below =
          __ballot_sync(~0U, exists[side] && search.is_below(keys[side], side == 0 ? first_cell : last_cell));
      unsigned digit = 0;
#pragma unroll
      for (int step = steps_at_once - 1; step >= 0; --step) {
        if (step < steps) digit |= (below >> (digit | 1U << step) & 1U) << step;
      }
      starts[side] |= Position{digit} << open_bits;
    }
  }
  return {starts[0], ::min(static_cast<Position>(starts[1] | core::low_mask(open_bits)), count)};
}

/// A warp narrows `per_warp` neighbouring cells, and each lane then goes on alone. `Position` has a bit to
/// spare.
template <class Bits, class Position>
__global__ void __launch_bounds__(threads)
    search_cells(previous_kernel const previous, core::cell_search<Bits> const search,
                 core::live_count const live, core::column const offsets, std::size_t const cells,
                 unsigned const per_warp) {
  previous.await();
  auto const count = static_cast<Position>(live.get());
  unsigned const lane = threadIdx.x % warp_size;
  for (std::size_t first = grid_thread() / warp_size * per_warp; first < cells;
       first += grid_threads() / warp_size * per_warp) {
    std::size_t const last = ::min(first + per_warp, cells) - 1;
    auto const [low, high] = narrow(search, count, first, last);
    // Each lane starts one line of a short stretch on its way, so that the steps do not wait for memory in
    // turn.
    if (std::byte const* const line = search.address_of(low) + 128 * lane;
        search.address_of(high) - search.address_of(low) <= 128 * warp_size && line < search.address_of(high))
      prefetch(line);

    // A step to a position outside the bracket needs no key.
    int const open_bits = core::bit_width(low ^ high);
    Position start = low >> open_bits << open_bits;
#pragma unroll 1
    for (Position step = (Position{1} << open_bits) / 2; step > 0; step /= 2) {
      Position const next = start + step;
      if (next <= low || (next <= high && search.is_below(search.load(next - 1), first + lane))) start = next;
    }
    if (first + lane <= last) core::set_index(offsets, first + lane, start);
  }
}

constexpr int tile_bits = 11;
constexpr unsigned tile = 1U << tile_bits;
/// So many neighbouring cells that all start in one tile get a block of their own.
constexpr unsigned chunk = 8 * threads;

/// A block takes the cells whose searches end in its tile. The keys on the way there tell which those are,
/// and their places are known, so all of the block's loads are under way at once. The first blocks each take
/// a chunk instead.
template <class Bits>
__global__ void __launch_bounds__(threads)
    search_tiles(previous_kernel const previous, core::cell_search<Bits> const search,
                 core::live_count const live, core::column const offsets, unsigned const cells,
                 unsigned const chunks) {
  __shared__ unsigned first_above[tile];
  __shared__ bracket<unsigned> owned;  // from `low`, and below `high`
  previous.await();
  auto const count = static_cast<unsigned>(live.get());
  bool const takes_chunk = blockIdx.x < chunks;
  unsigned begin = (blockIdx.x - chunks) * tile;
  if (takes_chunk) {
    auto const [low, high] =
        narrow(search, count, blockIdx.x * chunk, (blockIdx.x + 1) * chunk - 1, tile_bits);
    if (low / tile != high / tile) return;
    begin = low;
  }
  if (begin > count) return;
  auto const above = [&](unsigned next) {
    return next <= count ? static_cast<unsigned>(search.first_above(search.load(next - 1), cells)) : cells;
  };

  // Lane b takes the step that settles bit b.
  unsigned const bit = 1U << threadIdx.x % warp_size;
  bool const is_on_path = threadIdx.x < warp_size && bit >= tile;
  unsigned const on_path = is_on_path ? above((begin | bit) & (0 - bit)) : 0;
  block_move<threads, tile / threads>(
      tile - 1, [&](unsigned i) { return above(begin + i + 1); },
      [&](unsigned i, unsigned cell) { first_above[i] = cell; });
  if (threadIdx.x < warp_size) {
    unsigned const low =
        across_warp<cooperative_groups::greater>(is_on_path && (begin & bit) != 0 ? on_path : 0);
    unsigned const high =
        across_warp<cooperative_groups::less>(is_on_path && (begin & bit) == 0 ? on_path : cells);
    if (threadIdx.x == 0)
      owned = {takes_chunk ? blockIdx.x * chunk : low, takes_chunk ? (blockIdx.x + 1) * chunk : high};
  }
  __syncthreads();

  // The tile's own block leaves out the whole chunks.
  auto const [low, high] = owned;
  unsigned const chunks_begin = (low + chunk - 1) / chunk * chunk;
  unsigned const left_out = takes_chunk || high < chunks_begin ? 0 : high / chunk * chunk - chunks_begin;
  for (unsigned i = low + threadIdx.x; i + left_out < high; i += threads) {
    unsigned const cell = i < chunks_begin ? i : i + left_out;
    unsigned start = 0;
#pragma unroll
    for (unsigned step = tile / 2; step > 0; step /= 2)
      start += first_above[start + step - 1] <= cell ? step : 0;
    core::set_index(offsets, cell, begin + start);
  }
}

}  // namespace

void find_offsets(detail::call const& call, core::bound_key const& key, core::array const& offsets) {
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    core::column const keys = work.column(key);
    core::column const output = work.output(offsets).columns[0];
    std::size_t const count = key.source.size();
    std::size_t const cells = offsets.size();
    unsigned const per_warp = plan_cells_per_warp(count, keys.stride, cells, work.tuned());
    core::with_bits(key.key.type, [&](auto bits) {
      using bits_type = decltype(bits);
      core::cell_search<bits_type> const search(key.key, keys);
      if (per_warp == 0)
        return launch(work, search_tiles<bits_type>, {cells / chunk + count / tile + 1, threads}, search,
                      key.source.count, output, cells, cells / chunk);
      launch(
          work,
          count >> 31U != 0 ? search_cells<bits_type, std::uint64_t> : search_cells<bits_type, std::uint32_t>,
          {sweeping_blocks(work, core::divide_up(cells, per_warp * (threads / warp_size))), threads}, search,
          key.source.count, output, cells, per_warp);
    });
  });
}

}  // namespace muster::gpu_backend
