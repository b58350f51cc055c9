// Reduces segments of any shape at one speed. Every warp gets an equal share of the work, whatever segments
// that cuts through, and takes its segments 32 at a time: a short one by one lane, a middling one by four, a
// long one by all. A second kernel joins the pieces of the segments that were cut.
//
// A reducer has `values`, a `state`, `nothing()`, `combine(a, b)`, which may be applied in any order, and
// `write(segment, state)`. Its `start(index)` gives what one lane fills from there on: that has
// `load(address)`, `add(loaded, distance)` and `finish()`.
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

/// Elements `[begin, begin + length)`, of which the share goes on for `reach` in all.
struct stretch {
  std::size_t begin;
  unsigned length;
  unsigned reach;
};

/// This lane's part of a stretch that `Lanes` neighbours take together. Short stretches have few loads to
/// overlap, so each step also asks for what the warp will need a little later.
template <unsigned Lanes, unsigned InFlight, class Reducer>
__device__ __forceinline__ auto reduce_stretch(Reducer const& reducer, stretch const& whole, unsigned ahead) {
  unsigned const lane = threadIdx.x % Lanes;
  if (lane >= whole.length) return reducer.nothing();
  auto const stride = static_cast<unsigned>(reducer.values.stride);
  std::byte const* next = reducer.values.at(whole.begin + lane);
  auto running = reducer.start(whole.begin + lane);
  unsigned done = 0;
  auto const step = [&](auto is_there) {
    if (unsigned const later = lane * (InFlight - 1) + ahead; ahead != 0 && done + lane + later < whole.reach)
      prefetch(next + std::size_t{later} * stride);
    decltype(running.load(next)) held[InFlight] = {};
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      if (is_there(k)) held[k] = running.load(next + std::size_t{k * Lanes} * stride);
    }
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      if (is_there(k)) running.add(held[k], done + k * Lanes);
    }
    next += std::size_t{Lanes * InFlight} * stride;
    done += Lanes * InFlight;
  };
#pragma unroll 1
  while (Lanes == warp_size && done + Lanes * InFlight <= whole.length)
    step([](unsigned /*k*/) { return true; });
#pragma unroll 1
  while (done + lane < whole.length)
    step([left = whole.length - done - lane](unsigned k) { return k * Lanes < left; });
  return running.finish();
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
__device__ __forceinline__ void reduce_in_teams(Reducer const& reducer, bool ask, stretch const& own,
                                                unsigned ahead, typename Reducer::state& state) {
  constexpr unsigned teams = warp_size / Lanes;
  unsigned const lane = threadIdx.x % warp_size;
  for (unsigned asking = __ballot_sync(~0U, ask); asking != 0;) {
    unsigned const first = (__ffs(asking) - 1) / teams * teams;
    asking &= ~(((1U << teams) - 1) << first);
    unsigned const client = first + lane / Lanes;
    auto const part = reduce_stretch<Lanes, InFlight>(
        reducer,
        cub::ShuffleIndex<warp_size>(stretch{own.begin, ask ? own.length : 0, own.reach}, client, ~0U),
        ahead);
    auto const whole =
        cub::ShuffleIndex<warp_size>(across_lanes<Lanes>(reducer, part), lane % teams * Lanes, ~0U);
    if (ask && lane - first < teams) state = whole;
  }
}

template <class Reducer>
__global__ void __launch_bounds__(segment_threads, segment_blocks_per_multiprocessor)
    reduce_shares(__grid_constant__ device_segments const segments, __grid_constant__ Reducer const reducer,
                  share_ends<typename Reducer::state>* all_ends, unsigned const ahead,
                  unsigned const long_ahead, unsigned const most_for_four) {
  constexpr std::size_t overhead = core::segment_table::overhead;
  constexpr unsigned most_for_one = 8;

  constexpr unsigned in_flight = sizeof(reducer.start(0).load(nullptr)) <= 4 ? 16 : 8;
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
    auto const beyond_first = [&](std::size_t point) {
      return static_cast<unsigned>(::max(::min(point, high), first) - first);
    };
    stretch const own{first - shift, beyond_first(to), beyond_first(segments.table.limit + shift)};
    if (segments.table.offsets != nullptr && segment + 2 * warp_size < path.segments())
      prefetch(segments.table.address_of(segment + 2 * warp_size));

    auto state = reduce_stretch<1, most_for_one>(
        reducer, {own.begin, own.length <= most_for_one ? own.length : 0, own.reach}, ahead);
    reduce_in_teams<4, 8>(reducer, own.length > most_for_one && own.length <= most_for_four, own, ahead,
                          state);
    reduce_in_teams<warp_size, in_flight>(reducer, own.length > most_for_four, own, long_ahead, state);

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
  std::size_t const resident =
      std::size_t{segment_blocks_per_multiprocessor} * work.device().multiprocessors;
  // One wave, unless a share would outgrow 32-bit lengths.
  std::size_t const blocks =
      std::max(std::min(core::divide_up(cost, warps * 512), resident), core::divide_up(cost, warps << 30U));
  auto* const ends = work.scratch<share_ends<typename Reducer::state>>(blocks * warps);
  launch(work, reduce_shares<Reducer>, {blocks, segment_threads}, segments, reducer, ends,
         2048 / reducer.values.stride, 2048 / reducer.values.stride,
         128);
  launch(work, join_shares<Reducer>, {blocks, segment_threads}, segments, reducer, ends);
}

}  // namespace muster::gpu_backend
