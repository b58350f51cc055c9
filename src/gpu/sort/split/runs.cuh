// Reading a bucket that lies in runs.
#pragma once

#include <cub/block/block_scan.cuh>
#include <cuda/functional>

#include "gpu/sort/split/level.hpp"

namespace muster::gpu_backend {

struct extent {
  unsigned begin;  // in the sorted array
  unsigned count;
};

/// Calls `visit(index, run, length)` for each of a bucket's runs. Whatever precedes a run in its tile
/// precedes the bucket, which tells where the bucket begins. There is a barrier before the first visit and
/// after the last.
template <unsigned Threads, unsigned PerThread, class Visit>
__device__ __forceinline__ extent walk_runs(level_tables const& tables, bucket_source const& bucket,
                                            Visit visit) {
  using block_scan = cub::BlockScan<unsigned, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename block_scan::TempStorage storage;
  __shared__ unsigned begin;
  if (threadIdx.x == 0) begin = bucket.segment_begin;
  unsigned count = 0;
#pragma unroll 1
  for (unsigned base = 0; base < bucket.tile_count; base += Threads * PerThread) {
    unsigned const first = base + threadIdx.x * PerThread;
    unsigned start[PerThread] = {};
    unsigned length[PerThread] = {};
#pragma unroll
    for (unsigned k = 0; k < PerThread; ++k) {
      if (first + k >= bucket.tile_count) continue;
      unsigned const last = tables.run_in(bucket.first_tile + first + k, bucket.last_digit);
      start[k] = tables.run_in(bucket.first_tile + first + k, bucket.digit) >> 16U;
      length[k] = (last >> 16U) + (last & 0xffffU) - start[k];
    }
    unsigned before[PerThread];
    unsigned added = 0;
    block_scan(storage).ExclusiveSum(length, before, added);
    if (first < bucket.tile_count) {
      unsigned const grid_line = (bucket.segment_begin / tables.tile + first) * tables.tile;
      unsigned preceding = 0;
#pragma unroll
      for (unsigned k = 0; k < PerThread; ++k) {
        unsigned const tile_begin = ::max(bucket.segment_begin, grid_line + k * tables.tile);
        if (first + k < bucket.tile_count)
          visit(first + k, run{count + before[k], tile_begin + start[k]}, length[k]);
        preceding += start[k];
      }
      atomicAdd(&begin, preceding);
    }
    count += added;
    __syncthreads();
  }
  return {bucket.tile_count > 0 ? begin : bucket.segment_begin, count};
}

/// An inclusive scan of shared memory that has room for `count` rounded up to `PerThread`. Ends with a
/// barrier.
template <unsigned Threads, unsigned PerThread, class Operator>
__device__ __forceinline__ void scan_in_place(unsigned* values, unsigned count, Operator combine) {
  using block_scan = cub::BlockScan<unsigned, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  struct alignas(PerThread % 4 == 0 ? 16 : 8) part {
    unsigned values[PerThread];
  };
  __shared__ typename block_scan::TempStorage storage;
  bool const in_use = threadIdx.x * PerThread < count;
  part mine = in_use ? reinterpret_cast<part*>(values)[threadIdx.x] : part{};
  block_scan(storage).InclusiveScan(mine.values, mine.values, combine);
  if (in_use) reinterpret_cast<part*>(values)[threadIdx.x] = mine;
  __syncthreads();
}

/// The address of each item in a window of a bucket. Within a run, address minus position is constant, and it
/// only grows from run to run. So each run notes that difference at its head, and a running maximum fills in
/// the rest.
template <unsigned Threads, unsigned PerThread>
class address_map {
  static_assert(PerThread % 2 == 0);

 public:
  /// Needs a barrier before `note`. `capacity` is a multiple of `PerThread`.
  __device__ address_map(unsigned* memory, unsigned capacity, unsigned window_begin)
      : gaps_(memory), capacity_(capacity), window_begin_(window_begin) {
#pragma unroll
    for (unsigned k = 0; k < PerThread / 2; ++k) {
      if (unsigned const i = threadIdx.x + k * Threads; i < capacity / 2)
        reinterpret_cast<uint2*>(gaps_)[i] = uint2{};
    }
  }

  __device__ void note(run const& piece, unsigned length) {
    unsigned const head = ::max(piece.position, window_begin_);
    if (head < piece.position + length && head - window_begin_ < capacity_) {
      gaps_[head - window_begin_] = piece.address - piece.position;
    }
  }

  /// Needs a barrier after `note`, and ends with one.
  __device__ void complete(unsigned count) {
    scan_in_place<Threads, PerThread>(gaps_, count, cuda::maximum<>{});
  }

  /// `i` counts from the window's start.
  __device__ unsigned operator[](unsigned i) const { return gaps_[i] + window_begin_ + i; }

 private:
  unsigned* gaps_;
  unsigned capacity_;
  unsigned window_begin_;
};

}  // namespace muster::gpu_backend
