// A block reads a tile into shared memory, finds each item's bucket in a tree of the splitters, ranks the
// items by bucket with CUB, and writes the tile out in that order.
#include <cub/block/block_radix_rank.cuh>

#include "core/formats.hpp"
#include "gpu/block/tile.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/sample/level.hpp"
#include "gpu/sort/sample/runs.cuh"
#include "gpu/sort/sample/shared_tile.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = partition_threads;
static_assert(threads == most_buckets, "thread i looks after splitter i and bucket i");

/// The splitters, as one tile sees them. Nearly all come from before the tile or from after it, so how they
/// compare with an equal code is the same throughout, and is folded into the tree: a search compares codes
/// alone.
template <class Code>
struct splitter_tree {
  /// Level by level from 1, so that a warp's reads seldom clash. Within a level a node lies at the turns that
  /// lead to it, the first as the lowest bit, so that a turn is one addition.
  Code nodes[most_buckets];
  Code codes[most_buckets];
  unsigned positions[most_buckets];  // of splitters that come from the tile itself

  struct traits {
    int depth;
    unsigned floor;  // splitters that precede every item, and have no lower code to stand for that
    bool any_in_tile;
  };

  __device__ __forceinline__ traits build(level const& step, tile_task const& task) {
    // Filling up with splitters that nothing follows makes the tree complete.
    bool const real = threadIdx.x + 1 < task.bucket_count;
    Code const code =
        real ? static_cast<Code const*>(step.splitter_codes)[task.first_bucket + threadIdx.x] : ~Code{0};
    unsigned const position = real ? step.splitter_positions[task.first_bucket + threadIdx.x] : ~0U;
    bool const earlier = position < task.position;
    bool const in_tile = position - task.position < task.count;
    int const depth = core::bit_width(task.bucket_count - 1);
    codes[threadIdx.x] = code;
    positions[threadIdx.x] = in_tile ? position : ~0U;
    if (unsigned const number = threadIdx.x + 1; number < 1U << depth) {
      int const level = depth - __ffs(number);
      unsigned const turns = __brev(number << (32 - depth)) % (1U << level);
      nodes[(1U << level) + turns] = earlier && code > 0 ? code - 1 : code;
    }
    return {depth, static_cast<unsigned>(__syncthreads_count(earlier && code == 0)),
            __syncthreads_or(in_tile) != 0};
  }

  /// The number of splitters before each item.
  template <unsigned Count>
  __device__ __forceinline__ void classify(traits const& shape, Code const (&code)[Count],
                                           unsigned first_position, unsigned* bucket) const {
    unsigned offset[Count];  // of a node, in bytes
#pragma unroll
    for (unsigned k = 0; k < Count; ++k) offset[k] = 0;
#pragma unroll 1
    for (unsigned level = sizeof(Code); level < sizeof(Code) << shape.depth; level *= 2) {
#pragma unroll
      for (unsigned k = 0; k < Count; ++k) {
        Code const node =
            *reinterpret_cast<Code const*>(reinterpret_cast<std::byte const*>(nodes) + level + offset[k]);
        add_if_less(offset[k], level, node, code[k]);
      }
    }
#pragma unroll
    for (unsigned k = 0; k < Count; ++k)
      bucket[k] = ::max(__brev(offset[k]) >> (33 - core::bit_width(sizeof(Code)) - shape.depth), shape.floor);
    for (bool moved = shape.any_in_tile; moved;) {
      moved = false;
#pragma unroll
      for (unsigned k = 0; k < Count; ++k) {
        if (positions[bucket[k]] < first_position + k * warp_size && codes[bucket[k]] == code[k])
          ++bucket[k], moved = true;
      }
    }
  }
};

template <class Code, unsigned PerThread>
__device__ __forceinline__ void partition(items const& data, level const& step, unsigned number) {
  constexpr unsigned tile = threads * PerThread;
  constexpr unsigned runs_at_once = 4 * threads;
  using block_rank = cub::BlockRadixRankMatchEarlyCounts<threads, 8, false>;
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ splitter_tree<Code> tree;
  __shared__ unsigned piece_count;
  __shared__ union {
    run_loader::piece pieces[runs_at_once + tile / run_loader::longest_piece];
    typename block_rank::TempStorage rank;
    std::uint16_t origin[tile];  // by place in the reordered tile
  } shared;
  static_assert(sizeof tree + sizeof shared + 512 <= partition_bytes(tile, 0));

  shared_tile<threads> const items_tile{data, memory, tile};
  bool const first_level = step.previous.buckets == nullptr;
  // The array's own tiles start loading before anything but the count has arrived.
  tile_task task;
  if (first_level && step.given.entries == nullptr) {
    task = tile_of({0, static_cast<unsigned>(step.count.get())}, number, tile);
    task.bucket_count = step.segments[0].bucket_count;
  } else {
    task = step.tiles[number];
  }
  if (number != blockIdx.x) __syncthreads();
  if (first_level) items_tile.start_loading(task.begin + task.shift, task.count);
  for (unsigned first = task.first_run; first < task.runs_end; first += runs_at_once) {
    run_loader const loader(shared.pieces, piece_count, {task.position, task.count});
    if (first != task.first_run) __syncthreads();
    if (threadIdx.x == 0) piece_count = 0;
    __syncthreads();
#pragma unroll 1
    for (unsigned k = first + threadIdx.x; k < ::min(first + runs_at_once, task.runs_end); k += threads) {
      run const mine = step.runs[k];
      loader.note(mine, (k + 1 < task.runs_end ? step.runs[k + 1].position : task.position + task.count) -
                            mine.position);
    }
    __syncthreads();
    loader.start_loading(items_tile);
  }

  auto const shape = tree.build(step, task);
  await_copies();

  // Each warp takes a stretch of the tile, as CUB's ranking expects. Places past the end rank last.
  constexpr unsigned batch = PerThread <= 8 ? PerThread : PerThread / 2;
  unsigned const mine = threadIdx.x / warp_size * warp_size * PerThread + threadIdx.x % warp_size;
  unsigned bucket[PerThread];
#pragma unroll
  for (unsigned first = 0; first < PerThread; first += batch) {
    unsigned const item = mine + first * warp_size;
    Code code[batch];
    items_tile([&](int k) { return item + k * warp_size; }, code);
    tree.classify(shape, code, task.position + item, bucket + first);
  }
#pragma unroll
  for (unsigned k = 0; k < PerThread; ++k) {
    if (mine + k * warp_size >= task.count) bucket[k] = most_buckets - 1;
  }

  int rank[PerThread];
  int start[1];
  unsigned length = 0;
  block_rank(shared.rank).RankKeys(bucket, rank, digit_itself{}, start, [&](int (&counts)[1]) {
    length = counts[0];
  });
  if (threadIdx.x == most_buckets - 1) length -= tile - task.count;
  if (threadIdx.x < task.bucket_count) step.tables.run_in(number, threadIdx.x) = start[0] << 16U | length;
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < PerThread; ++k) shared.origin[rank[k]] = mine + k * warp_size;
  __syncthreads();

  items_tile.store(task.begin, task.count, shared.origin);
}

template <class Code, unsigned PerThread>
__global__ void __launch_bounds__(threads, 4)
    partition_tile(previous_kernel const previous, __grid_constant__ items const data,
                   __grid_constant__ level const step) {
  previous.await();
  for_each_task(step.tiles_in_use(),
                [&](unsigned number) { partition<Code, PerThread>(data, step, number); });
}

}  // namespace

void partition_tiles(job const& work, items const& data, level const& step) {
  grid const shape{step.blocks_for(step.tables.tile_total), threads,
                   std::size_t{step.tables.tile} * data.item_size()};
  core::with_word(data.key.bits > 32, [&](auto code) {
    switch (step.tables.tile / threads) {
      case 16: return launch(work, partition_tile<decltype(code), 16>, shape, data, step);
      case 14: return launch(work, partition_tile<decltype(code), 14>, shape, data, step);
      case 12: return launch(work, partition_tile<decltype(code), 12>, shape, data, step);
      case 10: return launch(work, partition_tile<decltype(code), 10>, shape, data, step);
      default: return launch(work, partition_tile<decltype(code), 6>, shape, data, step);
    }
  });
}

}  // namespace muster::gpu_backend
