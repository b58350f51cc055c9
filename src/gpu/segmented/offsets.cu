// The offsets of cells, by binary search with few steps that wait for memory. A warp takes neighbouring
// cells. First its lanes load all 31 keys that the next five steps could want, for the first cell and for the
// last. Once those two have parted, every cell's answer is known to lie between theirs, and each lane goes on
// alone in that short stretch.
#include <algorithm>
#include <cstdint>

#include "core/cell_search.hpp"
#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/launch.cuh"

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

template <class Position, class Search>
__device__ __forceinline__ bracket<Position> narrow(Search const& search, Position count,
                                                    std::size_t first_cell, std::size_t last_cell) {
  Position starts[2] = {};
  int open_bits = core::bit_width(count);
  while (open_bits > 0 && (starts[1] - starts[0]) >> open_bits <= 1) {
    int const steps = ::min(open_bits, steps_at_once);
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

/// A lane takes up to `Each` of the `per_warp` cells. `Position` has a bit to spare for the count.
template <class Bits, class Position, int Each>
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
    Position starts[Each];
#pragma unroll
    for (Position& start : starts) start = low >> open_bits << open_bits;
#pragma unroll 1
    for (Position step = (Position{1} << open_bits) / 2; step > 0; step /= 2) {
      typename core::cell_search<Bits>::code keys[Each];
#pragma unroll
      for (int k = 0; k < Each; ++k) keys[k] = search.load(::min(::max(starts[k] + step, low + 1), high) - 1);
#pragma unroll
      for (int k = 0; k < Each; ++k) {
        Position const next = starts[k] + step;
        if (next <= low || (next <= high && search.is_below(keys[k], first + k * warp_size + lane)))
          starts[k] = next;
      }
    }
#pragma unroll
    for (int k = 0; k < Each; ++k) {
      if (std::size_t const cell = first + k * warp_size + lane; cell <= last)
        core::set_index(offsets, cell, starts[k]);
    }
  }
}

}  // namespace

void find_offsets(detail::call const& call, core::bound_key const& key, core::array const& offsets) {
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    core::column const keys = work.column(key);
    core::column const output = work.output(offsets).columns[0];
    // A warp takes the fewest cells that leave one wave of warps.
    std::size_t const wanted = core::divide_up(offsets.size(), work.tuned().segmented.searching_warps);
    unsigned const per_warp = wanted == 1 ? 1 : wanted <= warp_size ? warp_size : 4 * warp_size;
    grid const shape{sweeping_blocks(work, core::divide_up(offsets.size(), per_warp * (threads / warp_size))),
                     threads};
    core::with_bits(key.key.type, [&](auto bits) {
      using bits_type = decltype(bits);
      auto* const kernel = key.source.size() >> 31U != 0 ? search_cells<bits_type, std::uint64_t, 4>
                           : per_warp > warp_size        ? search_cells<bits_type, std::uint32_t, 4>
                                                         : search_cells<bits_type, std::uint32_t, 1>;
      launch(work, kernel, shape, core::cell_search<bits_type>(key.key, keys), key.source.count, output,
             offsets.size(), per_warp);
    });
  });
}

}  // namespace muster::gpu_backend
