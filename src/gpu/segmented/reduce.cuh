// A load-balanced segmented reduction. Every warp gets an equal share of the merge path, whatever segments
// that cuts through, and takes its segments 32 at a time: a short one by one lane, a middling one by four, a
// long one by all. A second kernel, the fix-up, adds the carry-outs to the segments that were cut.
//
// A reducer has `values` of some `bits`, a `state`, `nothing()`, `combine(a, b)`, which may be applied in any
// order, and `write(segment, state)`. Its `start(index)` gives what a lane fills, for a stretch that begins
// there: that has `load(address)`, `add(loaded, distance)` and `finish()`.
#pragma once

#include <cstddef>
#include <cub/util_ptx.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <muster/detail/pipelined_loop.hpp>

#include "gpu/block/merge_path.cuh"
#include "gpu/segmented/plan.hpp"
#include "gpu/segmented/segmented.hpp"

namespace muster::gpu_backend {

/// A share's partial results for the segments that its two ends cut.
template <class State>
struct carries {
  State head;       // of one that began earlier, and ends here
  State carry_out;  // of one that ends later
  std::size_t head_segment;
};

struct alignas(16) stretch {
  std::size_t begin;
  unsigned length;
};

/// This lane's part of a stretch that `Lanes` neighbours take together: 16 bytes a load, if the values lie
/// side by side.
template <unsigned Lanes, class Reducer>
__device__ __forceinline__ auto reduce_stretch(Reducer const& reducer, stretch const& whole) {
  if (whole.length == 0) return reducer.nothing();
  auto const stride = static_cast<unsigned>(reducer.values.stride);
  std::byte const* const first = reducer.values.at(whole.begin);
  auto running = reducer.start(whole.begin);
  auto const load = [&](unsigned i) { return running.load(first + std::size_t{i} * stride); };
  using bits = typename Reducer::bits;
  if constexpr (Lanes > 1 && sizeof(bits) >= 4) {
    if (stride == sizeof(bits)) {
      constexpr unsigned width = sizeof(uint4) / sizeof(bits);
      unsigned const lane = threadIdx.x % Lanes;
      unsigned const head = static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(first)) / stride % width;
      unsigned const vectors = (whole.length - head) / width;
      unsigned const tail = head + vectors * width + lane;
      bits const ends[2] = {load(lane), load(::min(tail, whole.length - 1))};
      detail::pipelined_loop<Lanes, 4>(
          lane, vectors,
          [body = reinterpret_cast<uint4 const*>(first + head * stride)](unsigned i) { return body[i]; },
          [&](uint4 const& vector, unsigned i) {
            bits unpacked[width];
            memcpy(unpacked, &vector, sizeof vector);
#pragma unroll
            for (unsigned k = 0; k < width; ++k) running.add(unpacked[k], head + i * width + k);
          },
          [&] {
            if (lane < head) running.add(ends[0], lane);
          });
      if (tail < whole.length) running.add(ends[1], tail);
      return running.finish();
    }
  }
  detail::pipelined_loop<Lanes, 8>(threadIdx.x % Lanes, whole.length, load,
                                   [&](auto loaded, unsigned i) { running.add(loaded, i); });
  return running.finish();
}

/// Leaves the warp's state in its first lane.
template <class Reducer>
__device__ __forceinline__ auto across_lanes(Reducer const& reducer, typename Reducer::state const& state) {
  using warp_reduce = cub::WarpReduce<typename Reducer::state>;
  __shared__ typename warp_reduce::TempStorage storage[segment_threads / warp_size];
  return warp_reduce(storage[threadIdx.x / warp_size]).Reduce(state, [&](auto const& a, auto const& b) {
    return reducer.combine(a, b);
  });
}

/// Subwarps reduce the stretches of the lanes that `ask`. The parts wait in shared memory, so that
/// each lane combines its own, and all at once.
template <class Reducer>
__device__ __forceinline__ void reduce_in_subwarps(Reducer const& reducer, bool ask, stretch const& own,
                                                   typename Reducer::state& state) {
  constexpr unsigned subwarp = segment_subwarp;
  __shared__ stretch queues[segment_threads];
  __shared__ cub::Uninitialized<typename Reducer::state> parts[subwarp][segment_threads + 1];
  unsigned const lane = threadIdx.x % warp_size;
  unsigned const asking = __ballot_sync(~0U, ask);
  if (asking == 0) return;
  unsigned const first = threadIdx.x - lane;
  unsigned const place = first + __popc(asking & ((1U << lane) - 1));
  if (ask) queues[place] = own;
  __syncwarp();
  for (unsigned turn = first + lane / subwarp, end = first + __popc(asking); turn - lane / subwarp < end;
       turn += warp_size / subwarp) {
    if (turn < end) parts[lane % subwarp][turn].Alias() = reduce_stretch<subwarp>(reducer, queues[turn]);
    __syncwarp();
  }
  if (!ask) return;
  state = parts[0][place].Alias();
#pragma unroll
  for (unsigned k = 1; k < subwarp; ++k) state = reducer.combine(state, parts[k][place].Alias());
}

/// The whole warp reduces those of the lanes that `ask`, one after another.
template <class Reducer>
__device__ __forceinline__ void reduce_in_warp(Reducer const& reducer, bool ask, stretch const& own,
                                               typename Reducer::state& state) {
  for (unsigned asking = __ballot_sync(~0U, ask); asking != 0; asking &= asking - 1) {
    unsigned const owner = __ffs(asking) - 1;
    stretch const whole{__shfl_sync(~0U, own.begin, owner), __shfl_sync(~0U, own.length, owner)};
    auto const total = cub::ShuffleIndex<warp_size>(
        across_lanes(reducer, reduce_stretch<warp_size>(reducer, whole)), 0, ~0U);
    if (threadIdx.x % warp_size == owner) state = total;
  }
}

template <class Reducer>
__global__ void __launch_bounds__(segment_threads, segment_blocks_per_multiprocessor)
    reduce_shares(previous_kernel const previous, __grid_constant__ device_segments const segments,
                  __grid_constant__ Reducer const reducer, carries<typename Reducer::state>* all_carries) {
  constexpr std::size_t overhead = core::segment_table::overhead;
  constexpr unsigned ahead = 320;

  previous.await();
  if (segments.verdict->bad_offsets != 0) return;
  merge_path const path(segments.table, grid_threads() / warp_size);
  std::size_t const share = grid_thread() / warp_size;
  std::size_t const low = path.begin_of(share);
  std::size_t const high = path.begin_of(share + 1);
  auto& own_carries = all_carries[share];
  if (threadIdx.x % warp_size == 0) own_carries.head_segment = no_index;
  __syncwarp();

  bool more = low < high;
  for (std::size_t segment = path.segment_at(low) + threadIdx.x % warp_size; more; segment += warp_size) {
    // The elements' stretch of the merge path. Lanes past the last segment land past every share.
    std::size_t const shift = overhead * segment;
    std::size_t const from = segments.table[::min(segment, path.segments())] + shift;
    std::size_t const to = segments.table[::min(segment + 1, path.segments())] + shift;
    std::size_t const first = ::max(from, low);
    stretch const own{first - shift, static_cast<unsigned>(::max(::min(to, high), first) - first)};
    if (segments.table.offsets != nullptr && segment + 2 * warp_size < path.segments())
      prefetch(segments.table.address_of(segment + 2 * warp_size));

    // Short segments give a lane few loads to overlap, so it prefetches those of its next turn or two.
    if (own.length > 0 && own.length <= longest_for_lane && own.begin + ahead < segments.table.limit)
      prefetch(reducer.values.at(own.begin + ahead));

    auto state = reduce_stretch<1>(reducer, {own.begin, own.length <= longest_for_lane ? own.length : 0});
    reduce_in_subwarps(reducer, own.length > longest_for_lane && own.length <= longest_for_subwarp, own,
                       state);
    reduce_in_warp(reducer, own.length > longest_for_subwarp, own, state);

    if (to + overhead > high) {
      if (from < high) own_carries.carry_out = state;
    } else if (from < low) {
      own_carries.head = state;
      own_carries.head_segment = segment;
    } else {
      reducer.write(segment, state);
    }
    more = __all_sync(~0U, to + overhead < high);
  }
}

/// Each warp finishes the segment that ends in its share but began in an earlier one.
template <class Reducer>
__global__ void __launch_bounds__(segment_threads)
    fix_up_carries(previous_kernel const previous, __grid_constant__ device_segments const segments,
                   __grid_constant__ Reducer const reducer,
                   carries<typename Reducer::state> const* all_carries) {
  previous.await();
  std::size_t const share = grid_thread() / warp_size;
  if (segments.verdict->bad_offsets != 0) return;
  std::size_t const segment = all_carries[share].head_segment;
  if (segment == no_index) return;
  merge_path const path(segments.table, grid_threads() / warp_size);
  unsigned const lane = threadIdx.x % warp_size;
  auto state = lane == 0 ? all_carries[share].head : reducer.nothing();
#pragma unroll 4
  for (std::size_t earlier = path.share_at(segments.table.cost_before(segment)) + lane; earlier < share;
       earlier += warp_size) {
    state = reducer.combine(state, all_carries[earlier].carry_out);
  }
  state = across_lanes(reducer, state);
  if (lane == 0) reducer.write(segment, state);
}

template <class Reducer>
void run_reducer(job& work, device_segments const& segments, Reducer const& reducer) {
  constexpr std::size_t shared_bytes =
      segment_threads * (sizeof(stretch) + segment_subwarp * sizeof(typename Reducer::state)) + 1024;
  std::size_t const blocks = plan_segmented_blocks(segments.table.most_cost(), shared_bytes, work.tuned());
  auto* const all_carries = work.scratch<carries<typename Reducer::state>>(blocks * segment_warps);
  launch(work, reduce_shares<Reducer>, {blocks, segment_threads}, segments, reducer, all_carries);
  launch(work, fix_up_carries<Reducer>, {blocks, segment_threads}, segments, reducer, all_carries);
}

}  // namespace muster::gpu_backend
