// A block lists a segment's runs, assigns its tiles and buckets, and sorts a sample of
// it. A splitter is a code and a position, so buckets come out even however many keys are equal.
#include <cub/warp/warp_store.cuh>

#include "core/formats.hpp"
#include "gpu/block/block_sort.cuh"
#include "gpu/block/random.cuh"
#include "gpu/sort/sample/level.hpp"
#include "gpu/sort/sample/runs.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = eight_each::threads;

/// For each position, the last of `count` runs that starts at or before it.
template <unsigned Batch>
__device__ __forceinline__ void find_runs(run const* runs, unsigned count, unsigned const (&position)[Batch],
                                          unsigned (&found)[Batch]) {
#pragma unroll
  for (unsigned k = 0; k < Batch; ++k) found[k] = 0;
#pragma unroll 1
  for (unsigned step = (1U << core::bit_width(count)) / 2; step > 0; step /= 2) {
#pragma unroll
    for (unsigned k = 0; k < Batch; ++k) {
      unsigned const next = ::min(found[k] + step, count - 1);
      if (runs[next].position <= position[k]) found[k] = next;
    }
  }
}

/// Finds a segment and lists its runs.
__device__ __forceinline__ segment survey(level const& step, unsigned number) {
  constexpr unsigned per_thread = 2;
  using transposer = cub::WarpStore<run, per_thread, cub::WARP_STORE_TRANSPOSE>;
  __shared__ typename transposer::TempStorage storage[threads / warp_size];
  __shared__ std::uint32_t seed;
  if (threadIdx.x == 0) seed = fresh_seed();
  segment found{0, static_cast<unsigned>(step.count.get())};
  if (step.previous.buckets != nullptr) {
    bucket_source const source = step.previous.buckets[number];
    unsigned const first_run = source.digit * step.previous.tile_total + source.first_tile;
    extent const place = walk_runs<threads, per_thread>(
        step.previous, source, [&](unsigned first, run(&runs)[per_thread], auto const& /*lengths*/) {
          unsigned const warps_first = first - threadIdx.x % warp_size * per_thread;
          transposer(storage[threadIdx.x / warp_size])
              .Store(step.runs + first_run + warps_first, runs,
                     static_cast<int>(source.tile_count - warps_first));
        });
    found = {place.begin, place.count, source.shift, first_run, source.tile_count};
  } else if (step.given.entries != nullptr) {
    given_segments::entry const entry = step.given.entries[number];
    found = {entry.begin, entry.count, entry.shift};
  }
  __syncthreads();
  unsigned const end = found.begin + found.count;
  found.first_bucket = found.begin / step.bucket_size + number;
  found.bucket_count = ::max(
      1U, ::min(::min(end / step.bucket_size + number + 1 - found.first_bucket, most_buckets), found.count));
  found.samples =
      ::min(::max(found.count / step.sample_step, found.bucket_count), ::min(step.most_samples, found.count));
  found.seed = seed;
  if (threadIdx.x == 0) step.segments[number] = found;
  return found;
}

/// Describes each of the segment's tiles and buckets to the block that will take it.
__device__ __forceinline__ void assign(level const& step, segment const& mine, unsigned number) {
  unsigned const tile = step.tables.tile;
  unsigned const end = mine.begin + mine.count;
  unsigned const first_tile = mine.begin / tile + number;
  unsigned const tile_count = end / tile + number + 1 - first_tile;
#pragma unroll 1
  for (unsigned k = threadIdx.x; mine.first_bucket + k <= end / step.bucket_size + number; k += threads) {
    // Every field is given: in an operand of ?:, nvcc 13.0 does not zero those that an initialiser omits.
    bool const is_used = k < mine.bucket_count;
    unsigned const digit = is_used ? k : 0;
    step.tables.buckets[mine.first_bucket + k] = {is_used ? mine.begin : end, mine.shift, first_tile, digit,
                                                  is_used ? tile_count : 0,   digit};
  }
  if (step.previous.buckets == nullptr && step.given.entries == nullptr)
    return;  // such tiles know their places
#pragma unroll 1
  for (unsigned k = threadIdx.x; k < tile_count; k += threads) {
    tile_task task = tile_of(mine, k, tile);
    if (mine.run_count > 0) {
      unsigned const ends[2] = {task.position, task.position + ::max(task.count, 1U) - 1};
      unsigned found[2];
      find_runs(step.runs + mine.first_run, mine.run_count, ends, found);
      task.first_run = mine.first_run + found[0];
      task.runs_end = mine.first_run + found[1] + 1;
    }
    step.tiles[first_tile + k] = task;
  }
}

/// Reads the samples numbered `index(k)`.
template <class Index, class Code, unsigned Batch>
__device__ __forceinline__ void draw(items const& data, level const& step, segment const& mine, Index index,
                                     Code (&codes)[Batch]) {
  unsigned address[Batch];
#pragma unroll
  for (unsigned k = 0; k < Batch; ++k)
    address[k] = sample_position(index(k), mine.samples, mine.count, mine.seed);
  if (mine.run_count > 0) {
    run const* const runs = step.runs + mine.first_run;
    unsigned found[Batch];
    find_runs(runs, mine.run_count, address, found);
#pragma unroll
    for (unsigned k = 0; k < Batch; ++k) address[k] += runs[found[k]].address - runs[found[k]].position;
  } else {
#pragma unroll
    for (unsigned k = 0; k < Batch; ++k) address[k] += mine.begin + mine.shift;
  }
  data.key.read_moved([&](int k) { return data.from.columns[0].at(address[k]); }, codes);
}

template <class Code, class Shape>
__device__ __forceinline__ void sample_segment(items const& data, level const& step, unsigned number) {
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ block_sort_storage<Code> storage;

  segment const mine = survey(step, number);
  assign(step, mine, number);
  if (mine.bucket_count == 1) return;

  auto* const sample = reinterpret_cast<Code*>(memory);
  block_sorter<Code, Shape> sorter(storage, memory + step.most_samples * sizeof(Code), step.most_samples);
  sorter.sort_and_keep(
      mine.samples, [&](auto index, auto& codes) { draw(data, step, mine, index, codes); }, sample);
  if (threadIdx.x + 1 < mine.bucket_count) {
    unsigned const chosen = sorter.order()[(threadIdx.x + 1) * mine.samples / mine.bucket_count - 1];
    static_cast<Code*>(step.splitter_codes)[mine.first_bucket + threadIdx.x] = sample[chosen];
    step.splitter_positions[mine.first_bucket + threadIdx.x] =
        sample_position(chosen, mine.samples, mine.count, mine.seed);
  }
}

template <class Code, class Shape>
__global__ void __launch_bounds__(threads, 2)
    pick_splitters(previous_kernel const previous, __grid_constant__ items const data,
                   __grid_constant__ level const step) {
  previous.await();
  for_each_task(step.segments_in_use(), [&](unsigned number) {
    if (step.merged != nullptr && number == 0 && threadIdx.x == 0) *step.merged_count = 0;
    sample_segment<Code, Shape>(data, step, number);
    __syncthreads();
  });
}

}  // namespace

void choose_splitters(job const& work, items const& data, level const& step) {
  core::with_word(data.key.bits > 32, [&](auto code) {
    with_shape_for(step.most_samples, [&](auto shape) {
      using shape_type = decltype(shape);
      launch(
          work, pick_splitters<decltype(code), shape_type>,
          {step.blocks_for(step.segment_total), threads, shape_type::bytes(step.most_samples, sizeof code)},
          data, step);
    });
  });
}

}  // namespace muster::gpu_backend
