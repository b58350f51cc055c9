// One block for each segment lists the segment's runs, deals out its tiles and buckets, and sorts a sample of
// it. A splitter is a code and a position, so buckets come out even however many keys are equal.
#include "core/formats.hpp"
#include "gpu/sort/block_sort.cuh"
#include "gpu/sort/split/level.hpp"
#include "gpu/sort/split/runs.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = block_sort_threads;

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

/// Finds the block's segment and lists its runs.
template <unsigned PerThread>
__device__ __forceinline__ segment survey(level const& step) {
  __shared__ std::uint32_t seed;
  if (threadIdx.x == 0) seed = fresh_seed();
  segment found{0, static_cast<unsigned>(step.count.get())};
  if (step.previous.buckets != nullptr) {
    bucket_source const source = step.previous.buckets[blockIdx.x];
    unsigned const first_run = source.digit * step.previous.tile_total + source.first_tile;
    extent const place = walk_runs<threads, PerThread>(
        step.previous, source,
        [&](unsigned k, run piece, unsigned /*length*/) { step.runs[first_run + k] = piece; });
    found = {place.begin, place.count, source.shift, first_run, source.tile_count};
  } else if (step.given.entries != nullptr) {
    given_segments::entry const entry = step.given.entries[blockIdx.x];
    found = {entry.begin, entry.count, entry.shift};
  }
  __syncthreads();
  unsigned const end = found.begin + found.count;
  found.first_bucket = found.begin / step.bucket_size + blockIdx.x;
  found.bucket_count = ::max(
      1U,
      ::min(::min(end / step.bucket_size + blockIdx.x + 1 - found.first_bucket, most_buckets), found.count));
  found.first_sample = found.begin / step.sample_step + blockIdx.x * most_buckets;
  found.samples =
      ::min(::max(found.count / step.sample_step, found.bucket_count), ::min(step.capacity, found.count));
  found.seed = seed;
  if (threadIdx.x == 0) step.segments[blockIdx.x] = found;
  return found;
}

/// Describes each of the segment's tiles and buckets to the block that will take it.
__device__ __forceinline__ void assign(level const& step, segment const& mine) {
  unsigned const tile = step.tables.tile;
  unsigned const end = mine.begin + mine.count;
  unsigned const first_tile = mine.begin / tile + blockIdx.x;
  unsigned const tile_count = end / tile + blockIdx.x + 1 - first_tile;
#pragma unroll 1
  for (unsigned k = threadIdx.x; mine.first_bucket + k <= end / step.bucket_size + blockIdx.x; k += threads) {
    step.tables.buckets[mine.first_bucket + k] =
        k < mine.bucket_count ? bucket_source{mine.begin, mine.shift, first_tile, k, tile_count, k}
                              : bucket_source{end};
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

template <class Code, unsigned Batch>
__device__ __forceinline__ void draw(items const& data, level const& step, segment const& mine,
                                     unsigned const (&index)[Batch], Code (&codes)[Batch]) {
  unsigned address[Batch];
#pragma unroll
  for (unsigned k = 0; k < Batch; ++k)
    address[k] = sample_position(index[k], mine.samples, mine.count, mine.seed);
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
  data.key.read_moved([&](int k) { return data.keyed.from + std::size_t{address[k]} * data.keyed.size; },
                      codes);
}

// In a large array nearly every sample misses the TLB, and one multiprocessor serves such misses slowly. So
// there the whole GPU draws the samples first, all segments moving through the array together.

__global__ void __launch_bounds__(threads) survey_segments(__grid_constant__ level const step) {
  await_previous_kernel();
  if (!step.is_unused(blockIdx.x)) survey<8>(step);
}

constexpr unsigned draw_threads = 64;

template <class Code>
__global__ void __launch_bounds__(draw_threads)
    draw_samples(__grid_constant__ items const data, __grid_constant__ level const step, unsigned segments) {
  await_previous_kernel();
  if (step.is_unused(blockIdx.x % segments)) return;
  segment const mine = step.segments[blockIdx.x % segments];
  unsigned const index[1] = {blockIdx.x / segments * draw_threads + threadIdx.x};
  if (index[0] >= mine.samples) return;
  Code code[1];
  draw(data, step, mine, index, code);
  static_cast<Code*>(step.sample_codes)[mine.first_sample + index[0]] = code[0];
}

template <class Code>
__global__ void __launch_bounds__(threads, 2)
    pick_splitters(__grid_constant__ items const data, __grid_constant__ level const step) {
  extern __shared__ __align__(16) std::byte memory[];
  __shared__ typename block_sorter<Code>::storage storage;
  await_previous_kernel();
  if (step.is_unused(blockIdx.x)) return;
  if (step.groups != nullptr && blockIdx.x == 0 && threadIdx.x == 0) *step.group_count = 0;
  auto const* const drawn = static_cast<Code const*>(step.sample_codes);
  segment const mine = drawn != nullptr ? step.segments[blockIdx.x] : survey<2>(step);
  assign(step, mine);
  if (mine.bucket_count == 1) return;

  Code codes[block_sort_items];
  load_codes(codes, mine.samples, [&](auto const& index, auto& batch) {
    if (drawn == nullptr) return draw(data, step, mine, index, batch);
#pragma unroll
    for (unsigned k = 0; k < sizeof index / sizeof index[0]; ++k)
      batch[k] = drawn[mine.first_sample + index[k]];
  });
  block_sorter<Code> sorter(storage, memory, step.capacity);
  sorter.sort(codes, mine.samples);
  if (threadIdx.x + 1 < mine.bucket_count) {
    unsigned const rank = (threadIdx.x + 1) * mine.samples / mine.bucket_count - 1;
    static_cast<Code*>(step.splitter_codes)[mine.first_bucket + threadIdx.x] = sorter.code(rank);
    step.splitter_positions[mine.first_bucket + threadIdx.x] =
        sample_position(sorter[rank], mine.samples, mine.count, mine.seed);
  }
}

}  // namespace

void choose_splitters(job const& work, items const& data, level const& step, split_level const& shape) {
  core::with_word(data.key.bits > 32, [&](auto code) {
    if (step.sample_codes != nullptr) {
      launch(work, survey_segments, {shape.segments, threads}, step);
      launch(work, draw_samples<decltype(code)>,
             {shape.segments * core::divide_up(step.capacity, draw_threads), draw_threads}, data, step,
             shape.segments);
    }
    launch(work, pick_splitters<decltype(code)>,
           {shape.segments, threads, block_sort_bytes(step.capacity, sizeof code)}, data, step);
  });
}

}  // namespace muster::gpu_backend
