// A superaccumulator in shared memory: how a block sums up to `largest_share` values exactly.
#pragma once

#include <cstdint>
#include <cub/block/block_reduce.cuh>
#include <type_traits>

#include "core/fixed_point.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

/// Adds floats into a table of 32-bit counters in shared memory, with a row for every eighth bit position. A
/// significand is shifted to the row below it and added 16 bits at a time. Each lane has a column, and so a
/// bank, to itself: whatever the exponents are, an element costs the same few conflict-free atomics.
template <class Format>
class float_accumulator {
  using split = core::split_float<Format>;
  using total = core::fixed_point<typename Format::total>;
  static constexpr unsigned pieces = core::divide_up(Format::precision + 7, 16);
  static constexpr unsigned rows = split::highest_position / 8 + 2 * pieces - 1;
  // A lane may take one vector more than its even part, and a value from each ragged end.
  static_assert(largest_share / warp_size + sizeof(uint4) + 2 <= 1U << 15U,
                "a counter takes 2^15 pieces of 16 bits");

 public:
  struct storage {
    alignas(16) int counters[rows][warp_size];
    std::int64_t row_sums[rows];
  };

  /// Needs a barrier before `add`.
  __device__ void start(storage& table) {
    table_ = &table;
    auto* const vectors = reinterpret_cast<int4*>(table.counters);
    for (unsigned i = threadIdx.x; i < sizeof table.counters / sizeof(int4); i += reduce_threads)
      vectors[i] = int4{};
  }

  __device__ void add(typename Format::bits bits) {
    split const value(bits);
    watch_.see(bits);
    auto const shifted = static_cast<decltype(value.significand)>(
        static_cast<typename split::word>(value.significand) << (value.position % 8));
    int (*const row)[warp_size] = table_->counters + value.position / 8;
#pragma unroll
    for (unsigned k = 0; k < pieces; ++k) {
      auto const piece = static_cast<int>(shifted >> (16 * k));
      atomicAdd(&row[2 * k][threadIdx.x % warp_size], k + 1 < pieces ? piece & 0xffff : piece);
    }
  }

  /// The part of the block's sum that belongs in word `threadIdx.x` of the total.
  __device__ std::int64_t finish() {
    bool const positive = __syncthreads_or(watch_.positive()) != 0;
    if (unsigned const row = threadIdx.x; row < rows) {
      std::int64_t sum = 0;
#pragma unroll
      for (unsigned k = 0; k < warp_size / 4;
           ++k) {  // starting at the row's number spreads threads over banks
        int4 const four = reinterpret_cast<int4 const*>(table_->counters[row])[(row + k) % (warp_size / 4)];
        sum += std::int64_t{four.x} + four.y + four.z + four.w;
      }
      table_->row_sums[row] = sum;
    }
    bool const negative = __syncthreads_or(watch_.negative()) != 0;

    int const word = static_cast<int>(threadIdx.x);
    if (word == total::positive_flag) return positive;
    if (word == total::negative_flag) return negative;
    // Four rows make a digit, whose excess goes to the next one so that any number of blocks can add theirs.
    auto const digit = [&](int index) {
      std::int64_t sum = 0;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (auto const row = static_cast<unsigned>(4 * index + k); row < rows)
          sum += table_->row_sums[row] * (1 << (8 * k));
      }
      return sum;
    };
    return (digit(word - total::first_digit) & 0xffffffff) + (digit(word - total::first_digit - 1) >> 32);
  }

 private:
  static_assert(rows <= reduce_threads);
  storage* table_ = nullptr;
  core::nonfinite_watch<Format> watch_;
};

/// Integers need no table: a block's share fits in 64-bit registers.
template <class Format>
class integer_accumulator {
  using partial = core::integer_sum<Format>;
  using total = core::fixed_point<typename Format::total>;
  using block_reduce = cub::BlockReduce<partial, reduce_threads>;

 public:
  struct storage {
    typename block_reduce::TempStorage reduce;
    std::int64_t low;
    std::int64_t high;
  };

  __device__ void start(storage& shared) { shared_ = &shared; }

  __device__ void add(typename Format::bits bits) { sum_.add(bits); }

  __device__ std::int64_t finish() {
    partial const sum = block_reduce(shared_->reduce).Reduce(sum_, [](partial const& a, partial const& b) {
      return partial{a.low + b.low, a.high + b.high};
    });
    if (threadIdx.x == 0) shared_->low = sum.low, shared_->high = sum.high;
    __syncthreads();
    int const word = static_cast<int>(threadIdx.x);
    return total::part_in(word, shared_->low, 0) + total::part_in(word, shared_->high, 32);
  }

 private:
  storage* shared_ = nullptr;
  partial sum_;
};

template <class Format>
using block_accumulator =
    std::conditional_t<Format::is_float, float_accumulator<Format>, integer_accumulator<Format>>;

}  // namespace muster::gpu_backend
