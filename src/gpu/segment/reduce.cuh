// Reduces segments of any shape at one speed. Every warp gets an equal share of the work, whatever segments
// that cuts through, and takes its segments 32 at a time: a short one by one lane, a middling one by four, a
// long one by all. A second kernel joins the pieces of the segments that were cut.
//
// A reducer has a `state`, and `nothing()`, `load(index)`, `add(state, loaded, index)`, `combine(a, b)` and
// `write(segment, state)`. Its `combine` may be applied in any order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cub/util_ptx.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "gpu/segment/path.cuh"
#include "gpu/segment/segments.hpp"

namespace muster::gpu_backend {

inline constexpr unsigned segment_threads = 256;
inline constexpr unsigned segment_blocks_per_multiprocessor = 4;

/// What a share leaves of the segments that it has only a part of.
template <class State>
struct share_ends {
  State head;  // of one that began earlier, and ends here
  State tail;  // of one that ends later
  std::size_t head_segment;
};

/// The state of `[begin, begin + length)`, in the first of `Lanes` neighbouring lanes.
template <unsigned Lanes, unsigned InFlight, class Reducer>
__device__ __forceinline__ auto reduce_stretch(Reducer const& reducer, std::size_t begin, unsigned length) {
  typename Reducer::state state = reducer.nothing();
#pragma unroll 1
  for (unsigned first = threadIdx.x % Lanes; first < length; first += Lanes * InFlight) {
    decltype(reducer.load(0)) held[InFlight] = {};
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      if (k * Lanes < length - first) held[k] = reducer.load(begin + first + k * Lanes);
    }
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      if (k * Lanes < length - first) reducer.add(state, held[k], begin + first + k * Lanes);
    }
  }
  return state;
}

template <unsigned Lanes, class Reducer>
__device__ __forceinline__ auto across_lanes(Reducer const& reducer, typename Reducer::state const& state) {
  using warp_reduce = cub::WarpReduce<typename Reducer::state, Lanes>;
  __shared__ typename warp_reduce::TempStorage storage[segment_threads / Lanes];
  return warp_reduce(storage[threadIdx.x / Lanes]).Reduce(state, [&](auto const& a, auto const& b) {
    return reducer.combine(a, b);
  });
}

/// Teams of `Lanes` lanes reduce the stretches of the lanes that `ask`, and hand each its state.
template <unsigned Lanes, unsigned InFlight, class Reducer>
__device__ __forceinline__ void reduce_in_teams(Reducer const& reducer, bool ask, std::size_t begin,
                                                unsigned length, typename Reducer::state& state) {
  constexpr unsigned teams = warp_size / Lanes;
  unsigned const lane = threadIdx.x % warp_size;
  for (unsigned asking = __ballot_sync(~0U, ask); asking != 0;) {
    unsigned const first = (__ffs(asking) - 1) / teams * teams;
    asking &= ~(((1U << teams) - 1) << first);
    unsigned const client = first + lane / Lanes;
    auto const part = reduce_stretch<Lanes, InFlight>(reducer, __shfl_sync(~0U, begin, client),
                                                      __shfl_sync(~0U, ask ? length : 0, client));
    auto const whole =
        cub::ShuffleIndex<warp_size>(across_lanes<Lanes>(reducer, part), lane % teams * Lanes, ~0U);
    if (ask && lane - first < teams) state = whole;
  }
}

template <class Reducer>
__global__ void __launch_bounds__(segment_threads, segment_blocks_per_multiprocessor)
    reduce_shares(__grid_constant__ device_segments const segments, __grid_constant__ Reducer const reducer,
                  share_ends<typename Reducer::state>* all_ends) {
  constexpr std::size_t overhead = core::segment_table::overhead;
  constexpr unsigned most_for_one = 8;
  constexpr unsigned most_for_four = 128;
  constexpr unsigned in_flight = sizeof(reducer.load(0)) <= 4 ? 16 : 8;
  await_previous_kernel();
  if (segments.verdict->bad_offsets != 0) return;
  segment_path const path(segments.table, grid_threads() / warp_size);
  std::size_t const share = grid_thread() / warp_size;
  std::size_t const low = path.begin_of(share);
  std::size_t const high = path.begin_of(share + 1);
  auto& ends = all_ends[share];
  if (threadIdx.x % warp_size == 0) ends.head_segment = no_index;
  __syncwarp();

  bool more = low < high;
  for (std::size_t segment = path.segment_at(low) + threadIdx.x % warp_size; more; segment += warp_size) {
    // The elements' stretch of the line. Lanes past the last segment land past every share.
    std::size_t const shift = overhead * segment;
    std::size_t const from = segments.table[::min(segment, path.segments())] + shift;
    std::size_t const to = segments.table[::min(segment + 1, path.segments())] + shift;
    std::size_t const first = ::max(from, low);
    auto const length = static_cast<unsigned>(::max(::min(to, high), first) - first);

    auto state = reduce_stretch<1, most_for_one>(reducer, first - shift, length <= most_for_one ? length : 0);
    reduce_in_teams<4, 8>(reducer, length > most_for_one && length <= most_for_four, first - shift, length,
                          state);
    reduce_in_teams<warp_size, in_flight>(reducer, length > most_for_four, first - shift, length, state);

    if (to + overhead > high) {
      if (from < high) ends.tail = state;
    } else if (from < low) {
      ends.head = state;
      ends.head_segment = segment;
    } else {
      reducer.write(segment, state);
    }
    more = __all_sync(~0U, to + overhead < high);
  }
}

/// Each warp finishes the segment that ends in its share but began in an earlier one.
template <class Reducer>
__global__ void __launch_bounds__(segment_threads)
    join_shares(__grid_constant__ device_segments const segments, __grid_constant__ Reducer const reducer,
                share_ends<typename Reducer::state> const* ends) {
  await_previous_kernel();
  std::size_t const share = grid_thread() / warp_size;
  if (segments.verdict->bad_offsets != 0) return;
  std::size_t const segment = ends[share].head_segment;
  if (segment == no_index) return;
  segment_path const path(segments.table, grid_threads() / warp_size);
  unsigned const lane = threadIdx.x % warp_size;
  auto state = lane == 0 ? ends[share].head : reducer.nothing();
#pragma unroll 4
  for (std::size_t earlier = path.share_at(segments.table.cost_before(segment)) + lane; earlier < share;
       earlier += warp_size) {
    state = reducer.combine(state, ends[earlier].tail);
  }
  state = across_lanes<warp_size>(reducer, state);
  if (lane == 0) reducer.write(segment, state);
}

template <class Reducer>
void run_reducer(job& work, device_segments const& segments, Reducer const& reducer) {
  constexpr std::size_t warps = segment_threads / warp_size;
  std::size_t const cost = segments.table.most_cost();
  std::size_t const resident = std::size_t{segment_blocks_per_multiprocessor} * work.device().multiprocessors;
  // One wave, unless a share would outgrow 32-bit lengths.
  std::size_t const blocks =
      std::max(std::min(core::divide_up(cost, warps * 512), resident), core::divide_up(cost, warps << 30U));
  auto* const ends = work.scratch<share_ends<typename Reducer::state>>(blocks * warps);
  launch(work, reduce_shares<Reducer>, {blocks, segment_threads}, segments, reducer, ends);
  launch(work, join_shares<Reducer>, {blocks, segment_threads}, segments, reducer, ends);
}

}  // namespace muster::gpu_backend
