// A stable interpolation sort of a few thousand codes in shared memory, at a cost that hardly depends on
// their width. It moves nothing: its result is the order.
// A code is a key as an unsigned integer that has the same order.
//
// Each item is in a bin, which owns a range of the ranks, and has a 32-bit fraction, which says where in that
// range it is expected. At first all are in one bin, or in one for each segment.
//
// 1. Interpolate: fractions come from the codes' place between the lowest and the highest. Spare low bits
//    take the item's position, so equal codes keep their order and spread out too.
// 2. Subdivide: a bin of n items becomes n bins, by a counting sort on floor(fraction * n). The remainder
//    is the next fraction. Uniform keys need this once, and a smooth distribution twice.
// 3. Rank: once no bin has more than 12 items, an item's rank is its bin's first plus the number of lower
//    fractions in that bin.
// 4. If a bin stays crowded, or two of its fractions are equal, each bin interpolates between its own lowest
//    and highest item, and step 2 follows. Those two then land in different bins, so the loop ends.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/warp/warp_scan.cuh>

#include "core/portable.hpp"
#include "gpu/block/collectives.cuh"
#include "gpu/block/interpolation.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

template <class Code>
struct block_sort_storage {
  static constexpr unsigned most_warps = 16;

  cub::WarpScan<unsigned>::TempStorage scans[most_warps];
  code_range<Code> ranges[most_warps];
  warp_totals totals;
};

/// Codes come from `read(position, codes)`, which sets each `codes[k]` to the code at `position(k)`. It may
/// be called again. Every thread of the block must call a sort, which ends with a barrier.
template <class Code, class Shape>
class block_sorter {
  static constexpr unsigned warps = Shape::threads / warp_size;
  static constexpr unsigned most_to_count = 12;
  static constexpr unsigned counted_together = std::min(Shape::items, 4U);

  using warp_scan = cub::WarpScan<unsigned>;

 public:
  static constexpr unsigned items = Shape::items;

  /// `tables` has `Shape::bytes(capacity)` bytes.
  __device__ block_sorter(block_sort_storage<Code>& fixed, std::byte* tables, unsigned capacity)
      : fixed_(fixed),
        bin_table_(reinterpret_cast<unsigned*>(tables)),
        fraction_table_(bin_table_ + Shape::bytes(capacity) / (2 * sizeof *bin_table_)) {}

  /// The position in the input of this thread's `k`-th item.
  [[nodiscard]] __device__ unsigned position(unsigned k) const { return first_position_ + k * warp_size; }

  /// Positions past the end get the last code.
  template <class Read>
  __device__ __forceinline__ void load(unsigned count, Read read, Code (&codes)[items]) const {
    // More at once would not fit in the registers.
    constexpr unsigned batch = std::min<unsigned>(items, 32 / sizeof(Code));
#pragma unroll
    for (unsigned first = 0; first < items; first += batch) {
      read([&](unsigned k) { return ::min(position(first + k), count - 1); },
           reinterpret_cast<Code(&)[batch]>(codes[first]));
    }
  }

  template <class Read>
  __device__ __forceinline__ void sort(unsigned count, Read read) {
    sort_bins(count, read, true, [count](unsigned /*position*/) { return bin::of(0, count); });
  }

  /// For codes that are slow to read, or are wanted afterwards. They are left in `kept`, by position.
  template <class Read>
  __device__ __forceinline__ void sort_and_keep(unsigned count, Read read, Code* kept) {
    Code codes[items] = {};
    if (has_items(count)) read([&](unsigned k) { return ::min(position(k), count - 1); }, codes);
    for_each_item(count, [&](unsigned k) { kept[position(k)] = codes[k]; });
    __syncwarp();
    sort(count, [kept](auto at, auto& again) {
#pragma unroll
      for (unsigned k = 0; k < sizeof again / sizeof(Code); ++k) again[k] = kept[at(k)];
    });
  }

  // To sort segments apart, call the next three in turn, with barriers between. Until the sort begins, the
  // table of fractions holds the bounds of the segments.

  __device__ void forget_segments(unsigned capacity) const { clear(fraction_table_, capacity); }
  __device__ void note_segment(unsigned begin, unsigned end) const {
    fraction_table_[begin] = begin << 16U | (end - begin);
  }
  template <class Read>
  __device__ __forceinline__ void sort_segments(unsigned count, Read read) {
    bool const crowded =
        scan<cooperative_groups::greater>(fraction_table_, count, [](unsigned before, unsigned word) {
          unsigned const bounds = ::max(before, word);
          return bin::of(bounds >> 16U, bounds & 0xffffU);
        });
    sort_bins(count, read, crowded, [this](unsigned at) {
      bin const whole{fraction_table_[at]};
      return whole.with_place(at - whole.offset() / 4);
    });
  }

  /// After a sort, the position of the item of each rank.
  [[nodiscard]] __device__ unsigned const* order() const { return bin_table_; }

 private:
  __device__ static unsigned& entry(unsigned* table, unsigned offset) {
    return *reinterpret_cast<unsigned*>(reinterpret_cast<std::byte*>(table) + offset);
  }

  /// An item's bin, in one word. Bits 19 to 31 are the bin's size, 15 to 18 the item's order of arrival in it
  /// (at most 15), and 0 to 14 the bin's first rank, as a byte offset in a table. So words compare by size,
  /// and adding `one` to a word counts an item.
  struct bin {
    static constexpr unsigned one = 1U << 19U;
    unsigned word;

    __device__ static bin of(unsigned start, unsigned size) { return {size * one + start * 4}; }
    [[nodiscard]] __device__ bin with_place(unsigned place) const {
      return {word + (::min(place, 15U) << 15U)};
    }
    [[nodiscard]] __device__ unsigned size() const { return word / one; }
    [[nodiscard]] __device__ bool exceeds(unsigned size) const { return word >= (size + 1) * one; }
    [[nodiscard]] __device__ unsigned place() const { return word % one >> 15U; }
    [[nodiscard]] __device__ unsigned offset() const { return word % (1U << 15U); }
    [[nodiscard]] __device__ unsigned* in(unsigned* table) const { return &entry(table, offset()); }
  };
  static_assert(Shape::most < 1U << 13U && most_to_count <= 16);

  /// A thread's part of a table.
  struct alignas(items % 4 == 0 ? 16 : 8) row {
    unsigned words[items];
  };

  /// A warp works on all its positions or on none, so that no branch comes between its loads. Each position
  /// past the end is a bin of its own.
  [[nodiscard]] __device__ bool has_items(unsigned count) const { return warp_begin_ < count; }

  template <class Visit>
  __device__ __forceinline__ void for_each_item(unsigned count, Visit visit) const {
    if (!has_items(count)) return;
#pragma unroll
    for (unsigned k = 0; k < items; ++k) visit(k);
  }

  __device__ void clear(unsigned* table, unsigned count) const {
    if (!has_items(count)) return;
    uint2* const pairs = reinterpret_cast<uint2*>(table + position(0) + threadIdx.x % warp_size);
#pragma unroll
    for (unsigned k = 0; k < items / 2; ++k) pairs[k * warp_size] = uint2{};
  }

  template <class Read, class BinAt>
  __device__ __forceinline__ void sort_bins(unsigned count, Read read, bool crowded, BinAt bin_at) {
    bin bins[items] = {};
    unsigned fractions[items] = {};
    clear(bin_table_, count);
    interpolate_in_block(count, read, fractions);
    for_each_item(count, [&](unsigned k) {
      bins[k] = position(k) < count ? bin_at(position(k)) : bin::of(position(k), 1);
    });

    auto const subdivide_again = [&] {
      clear(bin_table_, count);
      __syncthreads();
      return subdivide(count, bins, fractions);
    };
    if (crowded) crowded = subdivide(count, bins, fractions);
    // A second round evens out any smooth distribution.
    if (crowded) {
      __syncthreads();
      crowded = subdivide_again();
    }
    if (!crowded && rank_in_bins(count, bins, fractions)) return;
    do {
      __syncthreads();
      interpolate_in_bins(count, read, bins, fractions);
    } while (subdivide_again() || !rank_in_bins(count, bins, fractions));
  }

  /// Step 1.
  template <class Read>
  __device__ __forceinline__ void interpolate_in_block(unsigned count, Read read,
                                                       unsigned (&fractions)[items]) {
    Code codes[items] = {};
    if (has_items(count)) {
      load(count, read, codes);
      auto const mine = code_range<Code>::of_warp(codes);
      if (threadIdx.x % warp_size == 0) fixed_.ranges[threadIdx.x / warp_size] = mine;
    }
    __syncthreads();
    if (!has_items(count)) return;
    interpolation<Code> const fraction_of(
        code_range<Code>::of_all(fixed_.ranges, (count - 1) / Shape::stretch + 1));
    int const shift = __clz(count);
#pragma unroll
    for (unsigned k = 0; k < items; ++k)
      fractions[k] = fraction_of(codes[k], (position(0) << shift) + k * (warp_size << shift));
  }

  /// Step 4. An item's value is (code - origin) * 2^15 + position, where the origin is the code of the bin's
  /// first arrival. It is a float, so that 32-bit atomics find the bin's range. Rounding may tie two values
  /// but never swaps them: codes round only from 2^24 apart, and there a position is below half a unit in the
  /// last place.
  template <class Read>
  __device__ __forceinline__ void interpolate_in_bins(unsigned count, Read read, bin const (&bins)[items],
                                                      unsigned (&fractions)[items]) {
    auto const ordered = [](int bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; };
    auto const for_each_member = [&](auto visit) {
      for_each_item(count, [&](unsigned k) {
        if (bins[k].exceeds(1))
          visit(k, bins[k].in(fraction_table_), reinterpret_cast<int*>(bins[k].in(bin_table_)));
      });
      __syncthreads();
    };
    Code codes[items] = {};
    // The next loop ends the old fractions' lifetime, which frees registers. Bins of one keep its meaningless
    // value, and larger bins get a real one below.
    if (has_items(count)) load(count, read, codes);
#pragma unroll
    for (unsigned k = 0; k < items; ++k) fractions[k] = static_cast<unsigned>(codes[k]);
    for_each_member([&](unsigned k, unsigned* origin, int* ends) {
      if (bins[k].place() != 0) return;
      origin[0] = static_cast<unsigned>(codes[k]);
      if constexpr (sizeof(Code) == 8) origin[1] = codes[k] >> 32U;
      ends[0] = ends[1] = __float_as_int(position(k));
    });
    for_each_member([&](unsigned k, unsigned const* origin, int* ends) {
      Code const code = codes[k];
      Code const from = sizeof(Code) == 8 ? std::uint64_t{origin[1]} << 32U | origin[0] : origin[0];
      auto const apart = static_cast<float>(::max(code, from) - ::min(code, from));
      int const distance = __float_as_int(__fmaf_rn(apart, code < from ? -0x1p15F : 0x1p15F, position(k)));
      if (code <= from) atomicMin(&ends[0], ordered(distance));
      if (code >= from) atomicMax(&ends[1], ordered(distance));
      fractions[k] = distance;
    });
    for_each_member([&](unsigned k, unsigned const* /*origin*/, int const* ends) {
      float const low = __int_as_float(ordered(ends[0]));
      fractions[k] = __float2uint_rz((__uint_as_float(fractions[k]) - low) *
                                     __fdividef(0x1p32F, __int_as_float(ends[1]) - low));
    });
  }

  /// An exclusive scan of a table of bins, which replaces each word by `rewrite(before, word)`. True if a bin
  /// is then too large to rank by counting.
  template <template <class> class Combine, class Rewrite>
  __device__ __forceinline__ bool scan(unsigned* table, unsigned count, Rewrite rewrite) {
    Combine<unsigned> const combine;
    row& place = reinterpret_cast<row*>(table)[threadIdx.x];
    row mine = has_items(count) ? place : row{};
    unsigned running = 0;
    unsigned largest = 0;
    for_each_item(count, [&](unsigned k) { running = combine(running, mine.words[k]); });
    unsigned const warp = threadIdx.x / warp_size;
    unsigned through = 0;
    warp_scan(fixed_.scans[warp]).Scan(running, through, running, 0U, combine);
    fixed_.totals.offer(through);
    __syncthreads();
    running = combine(running, fixed_.totals.template of_first<Combine>(warp));
    for_each_item(count, [&](unsigned k) {
      unsigned const word = mine.words[k];
      mine.words[k] = rewrite(running, word).word;
      largest = ::max(largest, mine.words[k]);
      running = combine(running, word);
    });
    if (has_items(count)) place = mine;
    return __syncthreads_or(bin{largest}.exceeds(most_to_count)) != 0;
  }

  /// Step 2. True if a bin is still crowded. Between the two loops, an item's word holds its new bin's
  /// offset, and as its size the number of items that arrived there earlier.
  __device__ __forceinline__ bool subdivide(unsigned count, bin (&bins)[items],
                                            unsigned (&fractions)[items]) {
    for_each_item(count, [&](unsigned k) {
      std::uint64_t const scaled = std::uint64_t{fractions[k]} * bins[k].size();
      fractions[k] = static_cast<unsigned>(scaled);
      unsigned const target = bins[k].offset() + 4 * static_cast<unsigned>(scaled >> 32U);
      bins[k] = {target + atomicAdd(&entry(bin_table_, target), bin::one)};
    });
    __syncthreads();
    bool const crowded = scan<cooperative_groups::plus>(
        bin_table_, count,
        [](unsigned before, unsigned size) { return bin{size + before / (bin::one / 4)}; });
    for_each_item(count,
                  [&](unsigned k) { bins[k] = bin{*bins[k].in(bin_table_)}.with_place(bins[k].size()); });
    return crowded;
  }

  /// Replaces a few fractions by their ranks, as offsets in a table.
  __device__ __forceinline__ void count_lower(bin const* bins, unsigned* fractions) const {
    unsigned ranks[counted_together];
    unsigned members[counted_together];
    unsigned other[counted_together] = {};
    unsigned largest = 0;
#pragma unroll
    for (unsigned k = 0; k < counted_together; ++k) {
      ranks[k] = bins[k].offset();
      members[k] = __cvta_generic_to_shared(bins[k].in(fraction_table_));
      largest = ::max(largest, bins[k].word);
    }
    largest = across_warp<cooperative_groups::greater>(largest);
#pragma unroll
    for (unsigned j = 0; j < most_to_count; ++j) {
      if (j > 3 && !bin{largest}.exceeds(j)) break;
      // If the bin has a j-th member, and it is lower, add one. Bins of one skip even the first. The compiler
      // would take six instructions, and wait for each load in turn.
#pragma unroll
      for (unsigned k = 0; k < counted_together; ++k) {
        asm volatile(
            "{ .reg .pred p; setp.ge.u32 p, %2, %3; @p ld.shared.u32 %1, [%4];"
            "setp.lt.and.u32 p, %1, %5, p; @p add.u32 %0, %0, 4; }"
            : "+r"(ranks[k]), "+r"(other[k])
            : "r"(bins[k].word), "r"((::max(j, 1U) + 1) * bin::one), "r"(members[k] + 4 * j),
              "r"(fractions[k]));
      }
    }
#pragma unroll
    for (unsigned k = 0; k < counted_together; ++k) fractions[k] = ranks[k];
  }

  /// Step 3, which writes the order. False if two fractions in one bin are equal: they get the same rank, so
  /// the ranks add up to less than the positions.
  __device__ __forceinline__ bool rank_in_bins(unsigned count, bin const (&bins)[items],
                                               unsigned (&fractions)[items]) {
    using cooperative_groups::plus;

    for_each_item(count, [&](unsigned k) { bins[k].in(fraction_table_)[bins[k].place()] = fractions[k]; });
    __syncthreads();
    unsigned shortfall = 0;
    if (has_items(count)) {
#pragma unroll
      for (unsigned first = 0; first < items; first += counted_together)
        count_lower(bins + first, fractions + first);
#pragma unroll
      for (unsigned k = 0; k < items; ++k) shortfall += 4 * position(k) - fractions[k];
    }
    fixed_.totals.offer(across_warp<plus>(shortfall));
    __syncthreads();
    if (fixed_.totals.template of_first<plus>(warps) != 0) return false;
    for_each_item(count, [&](unsigned k) { entry(bin_table_, fractions[k]) = position(k); });
    __syncthreads();
    return true;
  }

  block_sort_storage<Code>& fixed_;
  unsigned* bin_table_;       // counts, then bins, and at last the order
  unsigned* fraction_table_;  // the fractions, bin after bin
  // The shuffle tells the compiler that a warp agrees on it, and keeps it from being worked out at every use.
  unsigned warp_begin_ = __shfl_sync(~0U, threadIdx.x / warp_size * Shape::stretch, 0);
  unsigned first_position_ = warp_begin_ + threadIdx.x % warp_size;
};

}  // namespace muster::gpu_backend
