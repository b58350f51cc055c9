// A block brings a bucket into shared memory, sorts it there, and writes it to its final place.
#include "core/formats.hpp"
#include "core/search.hpp"
#include "gpu/block/block_sort.cuh"
#include "gpu/sort/sample/level.hpp"
#include "gpu/sort/sample/runs.cuh"
#include "gpu/sort/sample/shared_tile.cuh"

namespace muster::gpu_backend {
namespace {

template <class Code, class Shape>
class finisher {
  static constexpr unsigned threads = Shape::threads;
  using sorter_type = block_sorter<Code, Shape>;

 public:
  struct storage {
    block_sort_storage<Code> sorter;
    unsigned pieces;
  };

  __device__ finisher(items const& data, level const& last, storage& fixed, std::byte* memory)
      : last_(last),
        fixed_(fixed),
        tile_{data, memory, last.capacity},
        tables_(memory + last.capacity * data.item_size()) {}

  /// False if the bucket is overfull, and so is left.
  __device__ __forceinline__ bool finish(unsigned number, unsigned total) {
    extent const bucket = start_loading(number, 0);
    if (number + last_.lookahead < total) prefetch_bucket(number + last_.lookahead);
    await_copies();
    if (bucket.count == 0 || bucket.count > last_.capacity) return bucket.count == 0;
    sorter_type sorter(fixed_.sorter, tables_, last_.capacity);
    sorter.sort(bucket.count, tile_);
    tile_.store(bucket.begin, bucket.count, sorter.order());
    return true;
  }

  /// An unlucky sample can overfill a bucket. Then it is taken a window at a time. An item's place is the
  /// number of items that precede it in each window, which a search finds once that window is sorted.
  __device__ void finish_if_overfull(unsigned number) const {
    await_copies();
    extent const bucket = start_loading(number, 0);
    if (bucket.count <= last_.capacity) return;
    sorter_type sorter(fixed_.sorter, tables_, last_.capacity);
    constexpr unsigned each = sorter_type::items;
    unsigned const capacity = last_.capacity;
    for (unsigned begin = 0; begin < bucket.count; begin += capacity) {
      Code codes[each];
      unsigned places[each] = {};
      sorter.load(load_window(number, begin), tile_, codes);
      for (unsigned other = 0; other < bucket.count; other += capacity) {
        unsigned const count = load_window(number, other);
        sorter.sort(count, tile_);
#pragma unroll 1
        for (unsigned k = 0; k < each; ++k) {
          places[k] += core::partition_point(0, count, [&](std::size_t rank) {
            Code code[1];
            tile_([&](int /*k*/) { return sorter.order()[rank]; }, code);
            return borrow(code[0], other + sorter.order()[rank], codes[k], begin + sorter.position(k)) != 0;
          });
        }
      }
      unsigned const count = load_window(number, begin);
      tile_.for_each_column(
          [&](std::byte const* /*from*/, std::byte* to, unsigned width, std::byte const* shared) {
#pragma unroll 1
            for (unsigned k = 0; k < each && to != nullptr && sorter.position(k) < count; ++k) {
              copy_record(to + std::size_t{bucket.begin + places[k]} * width,
                          shared + sorter.position(k) * width, width);
            }
          });
    }
  }

 private:
  [[nodiscard]] __device__ bucket_source source_of(unsigned number) const {
    return (last_.merged != nullptr ? last_.merged : last_.tables.buckets)[number];
  }

  /// Copies as much of a bucket, from its item `begin`, as the block can hold: nearly always all of it.
  __device__ __forceinline__ extent start_loading(unsigned number, unsigned begin) const {
    // The sorter's tables are free until the sort, and can list a piece for each item.
    run_loader const loader(reinterpret_cast<run_loader::piece*>(tables_), fixed_.pieces,
                            {begin, last_.capacity});
    bucket_source const source = source_of(number);
    if (threadIdx.x == 0) fixed_.pieces = 0;
    extent const bucket = walk_runs<threads, 1>(last_.tables, source,
                                                [&](unsigned /*first*/, auto const& runs, auto const& parts) {
                                                  loader.note(runs[0], parts[0].count);
                                                });
    if (bucket.count == 0) return bucket;
    loader.start_loading(tile_);
    return {bucket.begin + source.shift, bucket.count};
  }

  /// Few blocks fit on a multiprocessor, and they would leave the memory idle while they sort. So each
  /// prefetches a later one's items into the L2 cache.
  __device__ __forceinline__ void prefetch_bucket(unsigned number) const {
    constexpr unsigned subwarp = 2;
    constexpr unsigned line = 128;
    bucket_source const source = source_of(number);
    extent const part = part_in_tile(last_.tables, source, threadIdx.x / subwarp);
    if (part.count == 0) return;
    std::size_t const first = tile_begin(last_.tables, source, threadIdx.x / subwarp) + part.begin;
    tile_.for_each_column(
        [&](std::byte const* from, std::byte* /*to*/, unsigned width, std::byte* /*shared*/) {
          unsigned const bytes = ::min(part.count * width, 16 * line);
#pragma unroll 1
          for (unsigned at = line * (threadIdx.x % subwarp); at < bytes; at += line * subwarp)
            prefetch(from + first * width + at);
        });
  }

  __device__ unsigned load_window(unsigned number, unsigned begin) const {
    await_copies();
    unsigned const count = ::min(start_loading(number, begin).count - begin, last_.capacity);
    await_copies();
    return count;
  }

  level const& last_;
  storage& fixed_;
  shared_tile<threads> tile_;
  std::byte* tables_;
};

/// Kept apart, so that its registers are not taken from the usual way.
template <class Code, class Shape>
__device__ __noinline__ void finish_overfull(finisher<Code, Shape> const block, unsigned total) {
  for_each_task(total, [&](unsigned number) { block.finish_if_overfull(number); });
  await_copies();
}

template <class Code, class Shape>
__global__ void __launch_bounds__(Shape::threads, resident_blocks<Shape>)
    finish_bucket(previous_kernel const previous, __grid_constant__ items const data,
                  __grid_constant__ level const last) {
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ typename finisher<Code, Shape>::storage storage;
  static_assert(sizeof storage + 512 <= block_sort_fixed_bytes);
  previous.await();
  unsigned const total = last.buckets_to_finish();
  finisher<Code, Shape> block(data, last, storage, memory);
  bool is_done = true;
  for_each_task(total, [&](unsigned number) { is_done &= block.finish(number, total); });
  if (!is_done) finish_overfull(block, total);
}

}  // namespace

void finish_buckets(job const& work, items const& data, level const& last, std::size_t buckets) {
  core::with_word(data.key.bits > 32, [&](auto code) {
    auto const run = [&](auto shape) {
      using shape_type = decltype(shape);
      launch(
          work, finish_bucket<decltype(code), shape_type>,
          {last.blocks_for(buckets), shape_type::threads, shape_type::bytes(last.capacity, data.item_size())},
          data, last);
    };
    with_finishing_shape(last.finishing_items, run);
  });
}

}  // namespace muster::gpu_backend
