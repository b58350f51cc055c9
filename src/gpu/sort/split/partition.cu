// Each block reads a tile into shared memory, finds each item's bucket in a tree of the splitters, ranks the
// items by bucket with CUB, and writes the tile out in that order.
#include <cub/block/block_radix_rank.cuh>

#include "core/formats.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/split/level.hpp"
#include "gpu/sort/split/runs.cuh"
#include "gpu/sort/tile.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = partition_threads;
static_assert(threads == most_buckets, "thread i looks after splitter i and bucket i");

/// The splitters, as one tile sees them. Nearly all come from before the tile or from after it, so how they
/// compare with an equal code is the same throughout, and is folded into the tree: a search compares codes
/// alone.
template <class Code>
struct splitter_tree {
  Code
      nodes[most_buckets];  // in breadth-first order from 1, so that a warp's reads mostly share a cache line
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
      nodes[((1U << depth) + number) >> __ffs(number)] = earlier && code > 0 ? code - 1 : code;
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
    for (unsigned k = 0; k < Count; ++k) offset[k] = sizeof(Code);
#pragma unroll 1
    for (int step = 0; step < shape.depth; ++step) {
#pragma unroll
      for (unsigned k = 0; k < Count; ++k) {
        bool const right =
            *reinterpret_cast<Code const*>(reinterpret_cast<std::byte const*>(nodes) + offset[k]) < code[k];
        offset[k] = 2 * offset[k] + (right ? sizeof(Code) : 0);
      }
    }
#pragma unroll
    for (unsigned k = 0; k < Count; ++k)
      bucket[k] = ::max(static_cast<unsigned>(offset[k] / sizeof(Code)) - (1U << shape.depth), shape.floor);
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
__global__ void __launch_bounds__(threads, 4)
    partition_tile(__grid_constant__ items const data, __grid_constant__ level const step) {
  constexpr unsigned tile = threads * PerThread;
  using block_rank = cub::BlockRadixRankMatchEarlyCounts<threads, 8, false>;
  extern __shared__ __align__(16) std::byte held[];
  __shared__ splitter_tree<Code> tree;
  __shared__ union {
    alignas(16) unsigned addresses[tile];
    typename block_rank::TempStorage rank;
    std::uint16_t origin[tile];  // by place in the reordered tile
  } shared;
  static_assert(sizeof tree + sizeof shared + 512 <= partition_bytes(tile, 0));

  await_previous_kernel();
  if (step.is_idle(blockIdx.x, tile)) return;
  bool const first_level = step.previous.buckets == nullptr;
  tile_task const task = first_level && step.given.entries == nullptr
                             ? tile_of(step.segments[0], blockIdx.x, tile)
                             : step.tiles[blockIdx.x];

  address_map<threads, PerThread> map(shared.addresses, first_level ? 0 : tile, task.position);
  if (!first_level) {
    __syncthreads();
    for (unsigned k = task.first_run + threadIdx.x; k < task.runs_end; k += threads) {
      run const piece = step.runs[k];
      map.note(piece, (k + 1 < task.runs_end ? step.runs[k + 1].position : task.position + task.count) -
                          piece.position);
    }
    __syncthreads();
    map.complete(task.count);
  }
  auto const for_each_strip = [&](auto visit) {
#pragma unroll 1
    for (int which = 0; which < (data.companion.size != 0 ? 2 : 1); ++which) {
      visit(which == 0 ? data.keyed : data.companion, held + which * tile * data.keyed.size);
    }
  };
  for_each_strip([&](strip const& array, std::byte* room) {
    if (first_level)
      return start_loading<threads>(room, array.from + std::size_t{task.begin + task.shift} * array.size,
                                    task.count * array.size);
    start_gathering<threads>(room, array.from, array.size, task.count, map);
  });
  __pipeline_commit();
  auto const shape = tree.build(step, task);
  __pipeline_wait_prior(0);
  __syncthreads();

  // Each warp takes a stretch of the tile, as CUB's ranking expects. Places past the end rank last.
  constexpr unsigned batch = PerThread <= 8 ? PerThread : PerThread / 2;
  unsigned const mine = threadIdx.x / warp_size * warp_size * PerThread + threadIdx.x % warp_size;
  unsigned bucket[PerThread];
#pragma unroll
  for (unsigned first = 0; first < PerThread; first += batch) {
    unsigned const item = mine + first * warp_size;
    Code code[batch];
    data.key.read_moved([&](int k) { return held + (item + k * warp_size) * data.keyed.size; }, code);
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
  if (threadIdx.x < task.bucket_count) step.tables.run_in(blockIdx.x, threadIdx.x) = start[0] << 16U | length;
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < PerThread; ++k) shared.origin[rank[k]] = mine + k * warp_size;
  __syncthreads();

  for_each_strip([&](strip const& array, std::byte const* room) {
    store_in_order<threads>(array.to + std::size_t{task.begin} * array.size, room, array.size, task.count,
                            shared.origin);
  });
}

}  // namespace

void partition_tiles(job const& work, items const& data, level const& step) {
  grid const shape{step.tables.tile_total, threads,
                   std::size_t{step.tables.tile} * (data.keyed.size + data.companion.size)};
  core::with_word(data.key.bits > 32, [&](auto code) {
    switch (step.tables.tile / threads) {
      case 16: return launch(work, partition_tile<decltype(code), 16>, shape, data, step);
      case 14: return launch(work, partition_tile<decltype(code), 14>, shape, data, step);
      case 10: return launch(work, partition_tile<decltype(code), 10>, shape, data, step);
      default: return launch(work, partition_tile<decltype(code), 6>, shape, data, step);
    }
  });
}

}  // namespace muster::gpu_backend
