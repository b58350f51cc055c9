// Stream compaction: keeps some of an array's elements, in order, with a count that may lie in device memory.
// One kernel marks them, a share for each block; one block turns the shares' counts into starts; and a last
// kernel visits the marks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cub/block/block_scan.cuh>

#include "gpu/runtime/launch.cuh"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

class mark_set {
  static constexpr unsigned threads = reduce_threads;
  static constexpr unsigned part_bits = 256;
  static constexpr unsigned share_words = threads * part_bits / 32;
  using block_scan = cub::BlockScan<unsigned, threads, cub::BLOCK_SCAN_WARP_SCANS>;

  /// One thread's part of a share's bitmap.
  struct alignas(16) part {
    unsigned words[part_bits / 32];
  };

 public:
  /// Takes whole waves of blocks, so that all multiprocessors finish together.
  mark_set(job& work, std::size_t count) {
    std::size_t const resident = std::size_t{reduce_blocks_per_multiprocessor} * work.tuned().multiprocessors;
    std::size_t const wanted = core::round_up(core::divide_up(count, 32 * share_words), resident);
    share_size_ = static_cast<unsigned>(
        std::max<std::size_t>(core::round_up(core::divide_up(count, wanted), part_bits), 4096));
    shares_ = static_cast<unsigned>(core::divide_up(count, share_size_));
    parts_ = work.scratch<part>(std::size_t{shares_} * share_size_ / part_bits);
    written_ = work.scratch<unsigned>(std::size_t{shares_} * threads / warp_size);
    starts_ = work.scratch<std::size_t>(shares_ + 1);
  }

  [[nodiscard]] MUSTER_PORTABLE unsigned shares() const { return shares_; }
  [[nodiscard]] MUSTER_PORTABLE std::size_t* total() const { return starts_ + shares_; }

  /// Calls `sweep(begin, length, mark)` for a share of `count` elements, where `mark(i)` counts from `begin`.
  template <class Sweep>
  __device__ __forceinline__ void mark_share(unsigned number, std::size_t count, Sweep sweep) const {
    __shared__ part bitmap[threads];
    __shared__ typename block_scan::TempStorage storage;
    std::size_t const begin = std::size_t{number} * share_size_;
    bitmap[threadIdx.x] = {};
    __syncthreads();
    unsigned mine = 0;
    if (begin < count) {
      sweep(begin, static_cast<unsigned>(::min(count - begin, std::size_t{share_size_})), [&](unsigned i) {
        atomicOr(reinterpret_cast<unsigned*>(bitmap) + i / 32, 1U << (i % 32)), ++mine;
      });
    }
    unsigned marked = 0;
    block_scan(storage).ExclusiveSum(mine, mine, marked);
    __syncthreads();
    // Most parts are often blank, and are then neither written nor read.
    unsigned any = 0;
    for (unsigned const word : bitmap[threadIdx.x].words) any |= word;
    if (any != 0) parts_[begin / part_bits + threadIdx.x] = bitmap[threadIdx.x];
    unsigned const written = __ballot_sync(~0U, any != 0);
    if (threadIdx.x % warp_size == 0) written_[(number * threads + threadIdx.x) / warp_size] = written;
    if (threadIdx.x == 0) starts_[number] = marked;
    __syncthreads();
  }

  /// Returns how many marks there are in all.
  __device__ std::size_t find_starts() const {
    using wide_scan = cub::BlockScan<std::size_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename wide_scan::TempStorage storage;
    std::size_t running = 0;
    for (unsigned number = threadIdx.x; number - threadIdx.x <= shares_; number += threads) {
      std::size_t before = number < shares_ ? starts_[number] : 0;
      std::size_t added = 0;
      wide_scan(storage).ExclusiveSum(before, before, added);
      if (number <= shares_) starts_[number] = running + before;
      running += added;
      __syncthreads();
    }
    return running;
  }

  /// Calls `visit(rank, position)` for the marks of the block's share. Thread i looks up the i-th, so that
  /// what is stored by rank coalesces however the marks lie.
  template <class Visit>
  __device__ __forceinline__ void for_each_mark(Visit visit) const {
    __shared__ typename block_scan::TempStorage storage;
    __shared__ part bitmap[threads];
    __shared__ part counts[threads];
    std::size_t const start = starts_[blockIdx.x];
    auto const count = static_cast<unsigned>(starts_[blockIdx.x + 1] - start);
    if (count == 0) return;
    std::size_t const begin = std::size_t{blockIdx.x} * share_size_;
    part mine{};
    if ((written_[grid_thread() / warp_size] >> (threadIdx.x % warp_size) & 1U) != 0)
      mine = parts_[begin / part_bits + threadIdx.x];
    bitmap[threadIdx.x] = mine;
    for (unsigned& word : mine.words) word = __popc(word);
    block_scan(storage).ExclusiveSum(mine.words, mine.words);
    counts[threadIdx.x] = mine;
    __syncthreads();

    auto const* const words = reinterpret_cast<unsigned const*>(bitmap);
    auto const* const before = reinterpret_cast<unsigned const*>(counts);
    for (unsigned i = threadIdx.x; i < count; i += threads) {
      unsigned word = 0;
      for (unsigned step = share_words / 2; step > 0; step /= 2) word += before[word + step] <= i ? step : 0;
      unsigned bit = 0;
      for (unsigned step = 16; step > 0; step /= 2)
        bit += before[word] + __popc(words[word] << (32 - bit - step)) <= i ? step : 0;
      visit(start + i, begin + 32 * word + bit);
    }
  }

 private:
  unsigned shares_;
  unsigned share_size_;
  part* parts_;
  unsigned* written_;    // a bit for each part
  std::size_t* starts_;  // by share: how many marks it has, and then how many come before it
};

}  // namespace muster::gpu_backend
