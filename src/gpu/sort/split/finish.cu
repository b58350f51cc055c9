// Each block sorts one bucket's codes in shared memory, and moves its items, which that read has brought into
// the L2 cache, to their final places.
#include "core/formats.hpp"
#include "gpu/sort/block_sort.cuh"
#include "gpu/sort/move.cuh"
#include "gpu/sort/split/level.hpp"
#include "gpu/sort/split/runs.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = block_sort_threads;
using bucket_map = address_map<threads, block_sort_most / threads>;

/// As much of a bucket as a block can hold: nearly always all of it.
template <class Code>
class bucket_window {
 public:
  __device__ bucket_window(items const& data, level const& last, unsigned* memory, unsigned begin)
      : data_(data), map_(memory, last.capacity, begin) {
    bucket_source const source = (last.groups != nullptr ? last.groups : last.tables.buckets)[blockIdx.x];
    bucket = walk_runs<threads, 1>(last.tables, source, [&](unsigned /*index*/, run piece, unsigned length) {
      map_.note(piece, length);
    });
    bucket.begin += source.shift;
    count = ::min(bucket.count - begin, last.capacity);
    map_.complete(count);
  }

  extent bucket;
  unsigned count;

  __device__ __forceinline__ void load(Code (&codes)[block_sort_items]) const {
    load_codes(codes, count, [&](auto const& position, auto& batch) {
      data_.key.read_moved(
          [&](int k) { return data_.keyed.from + std::size_t{map_[position[k]]} * data_.keyed.size; }, batch);
    });
  }

  __device__ __forceinline__ void sort(block_sorter<Code>& sorter) const {
    Code codes[block_sort_items];
    load(codes);
    sorter.sort(codes, count);
  }

  /// Writes a window that is the whole bucket in sorted order.
  __device__ __forceinline__ void gather(block_sorter<Code> const& sorted) const {
    for_each_strip([&](auto const* from, auto* to, auto words) {
      block_move<threads, 4>(
          count * words.value(),
          [&](unsigned i) {
            unsigned const rank = words.quotient(i);
            return from[std::size_t{map_[sorted[rank]]} * words.value() + (i - rank * words.value())];
          },
          [&](unsigned i, auto value) { to[i] = value; });
    });
  }

  /// Moves each of this thread's items to its place in the bucket.
  __device__ __forceinline__ void scatter(unsigned const (&places)[block_sort_items]) const {
    for_each_strip([&](auto const* from, auto* to, auto words) {
#pragma unroll 1
      for (unsigned k = 0; k < block_sort_items && item_position(k) < count; ++k) {
#pragma unroll 1
        for (unsigned word = 0; word < words.value(); ++word) {
          to[std::size_t{places[k]} * words.value() + word] =
              from[std::size_t{map_[item_position(k)]} * words.value() + word];
        }
      }
    });
  }

 private:
  /// Calls `move(from, to, words)`, where `to` is the bucket's start.
  template <class Move>
  __device__ __forceinline__ void for_each_strip(Move move) const {
#pragma unroll 1
    for (int which = 0; which < 2; ++which) {
      strip const& array = which == 0 ? data_.keyed : data_.companion;
      if (array.to == nullptr) continue;
      with_words(array.from, array.to, array.size, [&](auto word, auto words) {
        move(reinterpret_cast<decltype(word) const*>(array.from),
             reinterpret_cast<decltype(word)*>(array.to) + std::size_t{bucket.begin} * words.value(), words);
      });
    }
  }

  items const& data_;
  bucket_map map_;
};

/// An unlucky sample can overfill a bucket. Then it is taken a window at a time. An item's place is its rank
/// in its own window plus, for each other window, the number of items there that precede it, which a search
/// finds once that window is sorted too.
template <class Code>
__device__ __noinline__ void finish_overfull(items const& data, level const& last, block_sorter<Code> sorter,
                                             unsigned* addresses, unsigned total) {
  for (unsigned begin = 0; begin < total; begin += last.capacity) {
    Code codes[block_sort_items];
    unsigned places[block_sort_items] = {};
    __syncthreads();
    bucket_window<Code>(data, last, addresses, begin).load(codes);

    for (unsigned other = 0; other < total; other += last.capacity) {
      __syncthreads();
      bucket_window<Code> const window(data, last, addresses, other);
      window.sort(sorter);
      for (unsigned k = 0; k < block_sort_items; ++k) {
        unsigned found = 0;
        for (unsigned step = block_sort_most; step > 0; step /= 2) {
          unsigned const rank = found + step - 1;
          if (rank < window.count &&
              precedes(sorter.code(rank), other + sorter[rank], codes[k], begin + item_position(k)))
            found += step;
        }
        places[k] += found;
      }
    }
    __syncthreads();
    bucket_window<Code>(data, last, addresses, begin).scatter(places);
  }
}

template <class Code>
__global__ void __launch_bounds__(threads, 2)
    finish_bucket(__grid_constant__ items const data, __grid_constant__ level const last) {
  extern __shared__ __align__(16) std::byte memory[];
  __shared__ typename block_sorter<Code>::storage storage;
  auto* const addresses = reinterpret_cast<unsigned*>(memory);
  block_sorter<Code> sorter(storage, memory + last.capacity * sizeof *addresses, last.capacity);
  await_previous_kernel();
  if (last.is_idle(blockIdx.x, last.bucket_size) ||
      (last.groups != nullptr && blockIdx.x >= *last.group_count))
    return;

  bucket_window<Code> const window(data, last, addresses, 0);
  if (window.count == 0) return;
  if (window.count < window.bucket.count)
    return finish_overfull(data, last, sorter, addresses, window.bucket.count);
  window.sort(sorter);
  window.gather(sorter);
}

}  // namespace

void finish_buckets(job const& work, items const& data, level const& last, std::size_t buckets) {
  core::with_word(data.key.bits > 32, [&](auto code) {
    std::size_t const bytes = last.capacity * sizeof(unsigned) + block_sort_bytes(last.capacity, sizeof code);
    launch(work, finish_bucket<decltype(code)>, {buckets, threads, bytes}, data, last);
  });
}

}  // namespace muster::gpu_backend
