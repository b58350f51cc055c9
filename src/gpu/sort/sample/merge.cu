// A bucket must be small on average, so that the largest still fits in a block. But a block works best when
// it is full. So once the buckets' true sizes are known, neighbours are merged for as long as they fit
// together.
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/sample/level.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned readers = 4;  // for each bucket
constexpr unsigned threads = readers * most_buckets;

__device__ __forceinline__ void merge_segment(level const& last, segment const mine) {
  __shared__ unsigned ends[most_buckets];        // by bucket: the items in it and in those before it
  __shared__ std::uint16_t reach[most_buckets];  // by bucket: the last one that fits with it
  __shared__ unsigned first_merged;
  if (threadIdx.x < most_buckets) ends[threadIdx.x] = 0;
  __syncthreads();

  bucket_source const first = last.tables.buckets[mine.first_bucket];

  if (unsigned const digit = threadIdx.x / readers; digit < mine.bucket_count) {
    unsigned end = 0;
#pragma unroll 16
    for (unsigned k = threadIdx.x % readers; k < first.tile_count; k += readers) {
      unsigned const entry = last.tables.run_in(first.first_tile + k, digit);
      end += (entry >> 16U) + (entry & 0xffffU);
    }
    atomicAdd(&ends[digit], end);
  }
  __syncthreads();
  if (threadIdx.x < mine.bucket_count) {
    unsigned const begin = threadIdx.x > 0 ? ends[threadIdx.x - 1] : 0;
    unsigned digit = threadIdx.x;
    while (digit + 1 < mine.bucket_count && ends[digit + 1] - begin <= last.capacity) ++digit;
    reach[threadIdx.x] = digit;
  }
  __syncthreads();
  // Thread i follows the chain to the i-th merged bucket. Those of all segments go to one dense list.
  unsigned digit = 0;
  for (unsigned hops = 0; threadIdx.x < mine.bucket_count && hops < threadIdx.x && digit < mine.bucket_count;
       ++hops)
    digit = reach[digit] + 1;
  bool const has_merged = threadIdx.x < mine.bucket_count && digit < mine.bucket_count;
  int const count = __syncthreads_count(has_merged);
  if (threadIdx.x == 0) first_merged = atomicAdd(last.merged_count, count);
  __syncthreads();
  if (has_merged) {
    last.merged[first_merged + threadIdx.x] = {first.segment_begin, first.shift, first.first_tile, digit,
                                               first.tile_count,    reach[digit]};
  }
}

__global__ void __launch_bounds__(threads)
    merge_neighbours(previous_kernel const previous, __grid_constant__ level const last) {
  previous.await();
  for_each_task(last.segments_in_use(), [&](unsigned number) { merge_segment(last, last.segments[number]); });
}

}  // namespace

void merge_buckets(job const& work, level const& last) {
  launch(work, merge_neighbours, {last.blocks_for(last.segment_total), threads}, last);
}

}  // namespace muster::gpu_backend
