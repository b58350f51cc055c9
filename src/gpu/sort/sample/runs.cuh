// Reading a bucket that lies in runs.
#pragma once

#include <cub/warp/warp_scan.cuh>
#include <cuda/std/bit>

#include "gpu/block/collectives.cuh"
#include "gpu/block/tile.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/sample/shared_tile.cuh"

namespace muster::gpu_backend {

struct alignas(8) extent {
  unsigned begin;
  unsigned count;
};

/// Where a bucket lies in the `index`-th of its tiles.
__device__ __forceinline__ extent part_in_tile(level_tables const& tables, bucket_source const& bucket,
                                               unsigned index) {
  if (index >= bucket.tile_count) return {0, 0};
  unsigned const last = tables.run_in(bucket.first_tile + index, bucket.last_digit);
  unsigned const start = tables.run_in(bucket.first_tile + index, bucket.digit) >> 16U;
  return {start, (last >> 16U) + (last & 0xffffU) - start};
}

__device__ __forceinline__ unsigned tile_begin(level_tables const& tables, bucket_source const& bucket,
                                               unsigned index) {
  return ::max(bucket.segment_begin, (bucket.segment_begin / tables.tile + index) * tables.tile);
}

/// Each thread calls `visit(first, runs, parts)` with a few of a bucket's runs, of which those past the last
/// are empty. Whatever precedes a run in its tile precedes the bucket, which tells where the bucket begins.
/// There is a barrier before the first visit and after the last.
template <unsigned Threads, unsigned PerThread, class Visit>
__device__ __forceinline__ extent walk_runs(level_tables const& tables, bucket_source const& bucket,
                                            Visit visit) {
  using cooperative_groups::plus;
  using warp_scan = cub::WarpScan<unsigned>;
  constexpr unsigned warps = Threads / warp_size;
  __shared__ typename warp_scan::TempStorage storage[warps];
  __shared__ warp_totals preceding;
  __shared__ warp_totals lengths;
  unsigned const warp = threadIdx.x / warp_size;
  extent whole{bucket.segment_begin, 0};
#pragma unroll 1
  for (unsigned base = 0; base < bucket.tile_count; base += Threads * PerThread) {
    unsigned const busy = ::min((bucket.tile_count - base - 1) / (warp_size * PerThread) + 1, warps);
    unsigned const first = base + threadIdx.x * PerThread;
    extent parts[PerThread] = {};
    extent mine{0, 0};
    if (warp < busy) {
#pragma unroll
      for (unsigned k = 0; k < PerThread; ++k) {
        parts[k] = part_in_tile(tables, bucket, first + k);
        mine = {mine.begin + parts[k].begin, mine.count + parts[k].count};
      }
      unsigned through = 0;
      warp_scan(storage[warp]).InclusiveSum(mine.count, through);
      mine.count = through - mine.count;
      lengths.offer(through);
      preceding.offer(across_warp<plus>(mine.begin));
    }
    __syncthreads();
    unsigned const earlier = whole.count;
    whole = {whole.begin + preceding.of_first<plus>(busy), earlier + lengths.of_first<plus>(busy)};
    if (warp < busy) {
      unsigned position = earlier + lengths.of_first<plus>(warp) + mine.count;
      run runs[PerThread];
#pragma unroll
      for (unsigned k = 0; k < PerThread; position += parts[k++].count)
        runs[k] = {position, tile_begin(tables, bucket, first + k) + parts[k].begin};
      visit(first, runs, parts);
    }
    __syncthreads();
  }
  return whole;
}

/// Brings a window of a bucket into shared memory. Its runs are listed as pieces of bounded length, and a
/// subwarp copies each piece.
class run_loader {
 public:
  static constexpr unsigned longest_piece = 128;

  struct alignas(8) piece {
    unsigned address;
    std::uint16_t position;  // within the window
    std::uint16_t length;
  };

  /// `listed` starts as zero.
  __device__ run_loader(piece* list, unsigned& listed, extent window)
      : list_(list), listed_(listed), window_(window) {}

  __device__ __forceinline__ void note(run const& whole, unsigned length) const {
    unsigned const end = ::min(whole.position + length, window_.begin + window_.count);
#pragma unroll 1
    for (unsigned at = ::max(whole.position, window_.begin); at < end; at += longest_piece) {
      list_[atomicAdd(&listed_, 1)] = {whole.address + (at - whole.position),
                                       static_cast<std::uint16_t>(at - window_.begin),
                                       static_cast<std::uint16_t>(::min(end - at, longest_piece))};
    }
  }

  /// Needs a barrier after `note`.
  template <unsigned Threads>
  __device__ __forceinline__ void start_loading(shared_tile<Threads> const& tile) const {
    tile.for_each_column([&](std::byte const* from, std::byte* /*to*/, unsigned width, std::byte* shared) {
      start_loading<Threads>(shared, from, width);
    });
  }

 private:
  template <unsigned Threads>
  __device__ __forceinline__ void start_loading(std::byte* shared, std::byte const* values,
                                                unsigned width) const {
    unsigned const pieces = listed_;
    with_width(core::common_alignment(values, width), [&](auto word) {
      using word_type = decltype(word);
      constexpr int subwarp = sizeof word >= 8 ? 8 : 16;
      constexpr int at_once = 4;
      unsigned const words = width / sizeof word;
      unsigned const lane = threadIdx.x % subwarp;
#pragma unroll 1
      for (unsigned number = threadIdx.x / subwarp; number < pieces; number += Threads / subwarp) {
        auto const mine = cuda::std::bit_cast<piece>(reinterpret_cast<uint2 const*>(list_)[number]);
        auto const* from =
            reinterpret_cast<word_type const*>(values) + lane + std::size_t{mine.address} * words;
        auto* to = reinterpret_cast<word_type*>(shared) + lane + mine.position * words;
        int left = static_cast<int>(mine.length * words - lane);
#pragma unroll 1
        do {
#pragma unroll
          for (int k = 0; k < at_once * subwarp; k += subwarp) {
            if (k < left) start_copy(to + k, from + k);
          }
          to += at_once * subwarp, from += at_once * subwarp, left -= at_once * subwarp;
        } while (left > 0);
      }
    });
  }

  piece* list_;
  unsigned& listed_;
  extent window_;
};

}  // namespace muster::gpu_backend
