// Ranks a few thousand codes in shared memory, stably, in a fixed number of steps whatever their width. The
// codes are dealt into bins that keep their order, and each then counts those of its own bin that precede it.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstddef>
#include <cstdint>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "core/portable.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/limits.hpp"
#include "gpu/sort/random.cuh"

namespace muster::gpu_backend {

/// The order of a stable sort, by code and then by position: -1 if the first precedes the other, and
/// otherwise 0. That is the borrow out of one wide subtraction, which the compiler would turn into branches.
template <class Code>
__device__ __forceinline__ int borrow(Code code, unsigned position, Code other_code,
                                      unsigned other_position) {
  int result = 0;
  if constexpr (sizeof(Code) == 4) {
    asm("sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %4; subc.u32 %0, 0, 0;"
        : "=&r"(result)
        : "r"(position), "r"(other_position), "r"(code), "r"(other_code));
  } else {
    auto const half = [](Code whole, int which) { return static_cast<unsigned>(whole >> (32 * which)); };
    asm("sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %4; subc.cc.u32 %0, %5, %6; subc.u32 %0, 0, 0;"
        : "=&r"(result)
        : "r"(position), "r"(other_position), "r"(half(code, 0)), "r"(half(other_code, 0)),
          "r"(half(code, 1)), "r"(half(other_code, 1)));
  }
  return result;
}

template <class Code>
__device__ __forceinline__ bool precedes(Code code, unsigned position, Code other_code,
                                         unsigned other_position) {
  return borrow(code, position, other_code, other_position) != 0;
}

/// In 32-bit steps, each of which is one instruction on most GPUs.
template <class Code>
__device__ __forceinline__ Code warp_highest(Code code) {
  namespace groups = cooperative_groups;
  auto const warp = groups::tiled_partition<warp_size>(groups::this_thread_block());
  auto const high = static_cast<unsigned>(code >> (core::bit_size<Code> - 32));
  unsigned const top = groups::reduce(warp, high, groups::greater<unsigned>{});
  if (sizeof code == 4) return top;
  return std::uint64_t{top} << 32U |
         groups::reduce(warp, high == top ? static_cast<unsigned>(code) : 0, groups::greater<unsigned>{});
}

inline constexpr unsigned few_items = 2;  // small sorts skip the work for the rest

/// A thread's `k`-th item.
__device__ __forceinline__ unsigned item_position(unsigned k) { return threadIdx.x + k * block_sort_threads; }

/// Fills a thread's codes. `read(positions, codes)` fetches several at once, so that their loads overlap.
/// Places past the end get some code of the input.
template <class Code, class Read>
__device__ __forceinline__ void load_codes(Code (&codes)[block_sort_items], unsigned count, Read read) {
  unsigned position[block_sort_items];
#pragma unroll
  for (unsigned k = 0; k < block_sort_items; ++k) position[k] = ::min(item_position(k), count - 1);
  if (count > few_items * block_sort_threads) return read(position, codes);
  unsigned few_positions[few_items];
  Code few_codes[few_items];
#pragma unroll
  for (unsigned k = 0; k < few_items; ++k) few_positions[k] = position[k];
  read(few_positions, few_codes);
#pragma unroll
  for (unsigned k = 0; k < block_sort_items; ++k) codes[k] = few_codes[k % few_items];
}

/// The items are one sequence.
struct unsegmented {
  static constexpr bool has_segments = false;
  [[nodiscard]] __device__ static unsigned bin_of(unsigned bin, unsigned /*position*/) { return bin; }
};

/// The items are segments, each sorted apart in as many bins as it has items.
struct segmented {
  static constexpr bool has_segments = true;
  unsigned const* bounds;  // by position: begin << 16 | end

  [[nodiscard]] __device__ unsigned bin_of(unsigned bin, unsigned position) const {
    unsigned const begin = bounds[position] >> 16U;
    return begin + bin * ((bounds[position] & 0xffffU) - begin) / block_sort_most;
  }
};

template <class Code>
class block_sorter {
  static constexpr unsigned threads = block_sort_threads;
  static constexpr unsigned items = block_sort_items;
  static constexpr unsigned bins = block_sort_most;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned most_in_a_bin = 32;
  static constexpr unsigned pivots = 128;
  static constexpr unsigned step_slots = 4;
  static_assert(bins == 1U << 12U && bins == 8 * threads);

  struct range {
    Code lowest;
    Code highest;
    Code varying;  // has the lowest bit in which the codes differ, if they do
  };
  using block_scan = cub::BlockScan<unsigned, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using quad_reduce = cub::WarpReduce<unsigned, threads / pivots>;

 public:
  struct storage {
    union {
      typename block_scan::TempStorage scan;
      typename quad_reduce::TempStorage quads[pivots];
    };
    range warp_ranges[warps];
    Code pivot_codes[pivots];
    std::uint16_t pivot_positions[pivots];
  };

  /// `memory` has `block_sort_bytes(capacity, sizeof(Code))` bytes. `capacity` is a multiple of eight.
  __device__ block_sorter(storage& fixed, std::byte* memory, unsigned capacity)
      : fixed_(fixed),
        starts_(reinterpret_cast<std::uint16_t*>(memory)),
        codes_(reinterpret_cast<Code*>(starts_ + bins + 8)),
        labels_(reinterpret_cast<unsigned*>(codes_ + capacity + step_slots)),
        order_(reinterpret_cast<std::uint16_t*>(labels_ + capacity + step_slots)) {}

  /// `codes[k]` is that of `item_position(k)`, as `load_codes` leaves them. Ends with a barrier.
  template <class Parts = unsegmented>
  __device__ __forceinline__ void sort(Code const (&codes)[items], unsigned count, Parts parts = {}) {
    range const all = summarise(codes);
    unsigned place[items] = {};  // bin << 16 | place within the bin
    auto const spread = interpolation(all, count);
    if (!deal(count, place,
              [&](unsigned k) { return parts.bin_of(spread(codes[k], k), item_position(k)); })) {
      bin_by_pivots(codes, count, all, place);
      deal(count, place, [&](unsigned k) { return parts.bin_of(place[k], item_position(k)); });
    }
    find_starts(count);
    rank_within_bins<Parts>(codes, count, place);
  }

  /// After `sort`, the position and the code of the item of each rank.
  [[nodiscard]] __device__ unsigned operator[](unsigned rank) const {
    return labels_[order_[rank]] & 0xffffU;
  }
  [[nodiscard]] __device__ Code code(unsigned rank) const { return codes_[order_[rank]]; }

 private:
  template <class Visit>
  __device__ __forceinline__ static void for_each_item(unsigned count, Visit visit) {
#pragma unroll
    for (unsigned k = 0; k < items; ++k) {
      if (item_position(k) >= count) return;
      visit(k);
    }
  }

  __device__ void clear_bins() { reinterpret_cast<uint4*>(starts_)[threadIdx.x] = uint4{}; }

  __device__ __forceinline__ static range across_warp(range const& mine) {
    // Only the lowest varying bit matters, and inverting turns a minimum into a maximum.
    return {~warp_highest(~mine.lowest), warp_highest(mine.highest),
            ~warp_highest(~((mine.varying & (~mine.varying + 1)) - 1)) + 1};
  }

  __device__ __forceinline__ range summarise(Code const (&codes)[items]) {
    Code const reference = __shfl_sync(~0U, codes[0], 0);
    range mine{reference, reference, 0};
#pragma unroll
    for (Code const code : codes)
      mine = {::min(mine.lowest, code), ::max(mine.highest, code), mine.varying | (code ^ reference)};
    mine = across_warp(mine);
    if (threadIdx.x % warp_size == 0) fixed_.warp_ranges[threadIdx.x / warp_size] = mine;
    clear_bins();
    __syncthreads();
    mine = fixed_.warp_ranges[threadIdx.x % warps];
    mine.varying |= mine.lowest ^ fixed_.warp_ranges[0].lowest;
    return across_warp(mine);
  }

  /// Spreads the range evenly over the bins. If it spans under 32 bits, positions serve as further digits,
  /// which spreads out equal codes too.
  __device__ __forceinline__ static auto interpolation(range const& all, unsigned count) {
    int const constant_bits = ::max(core::bit_width(all.varying) - 1, 0);
    int const top_bit = core::bit_width(all.highest - all.lowest);
    int const width = ::min(top_bit - constant_bits, 32);
    auto const fraction = [lowest = all.lowest, shift = top_bit - width, width](Code code, unsigned further) {
      return __funnelshift_rc(further, static_cast<unsigned>((code - lowest) >> shift), width);
    };
    unsigned const scale = (1U << 31U) / ((fraction(all.highest, ~0U) >> 13U) + 1);
    return [=, step = ~0U / count](Code code, unsigned k) {
      return __umulhi(fraction(code, item_position(k) * step), scale);
    };
  }

  /// Gives each item a place in its bin. False if some bin is crowded, as clustered codes make it.
  template <class Bin>
  __device__ __forceinline__ bool deal(unsigned count, unsigned (&place)[items], Bin bin) {
    unsigned all_places = 0;
    for_each_item(count, [&](unsigned k) {
      unsigned const home = bin(k);
      unsigned const half = 16 * (home % 2);  // two counters share a word
      place[k] = home << 16U |
                 (atomicAdd(reinterpret_cast<unsigned*>(starts_) + home / 2, 1U << half) >> half & 0xffffU);
      all_places |= place[k];
    });
    return __syncthreads_or((all_places & 0xffffU) >= most_in_a_bin) == 0;
  }

  /// Sorts a random sample. No clustering can crowd the gaps between its members, and each gap gets equally
  /// many bins.
  __device__ __forceinline__ void bin_by_pivots(Code const (&codes)[items], unsigned count, range const& all,
                                                unsigned (&bin)[items]) {
    constexpr unsigned helpers = threads / pivots;
    unsigned const drawn = ::min(count, pivots);
    for_each_item(count, [&](unsigned k) { codes_[item_position(k)] = codes[k]; });
    if (threadIdx.x < drawn) labels_[threadIdx.x] = sample_position(threadIdx.x, drawn, count, fresh_seed());
    clear_bins();
    __syncthreads();
    unsigned const sample = threadIdx.x / helpers;
    unsigned const position = sample < drawn ? labels_[sample] : 0xffffU;
    Code const code = sample < drawn ? codes_[position] : ~Code{0};
    if (threadIdx.x % helpers == 0) fixed_.pivot_codes[sample] = code;
    __syncthreads();
    unsigned rank = 0;
#pragma unroll 8
    for (unsigned j = threadIdx.x % helpers; j < pivots; j += helpers)
      rank -= borrow(fixed_.pivot_codes[j], j, code, sample);
    rank = quad_reduce(fixed_.quads[sample]).Sum(rank);
    __syncthreads();
    if (threadIdx.x % helpers == 0) fixed_.pivot_codes[rank] = code, fixed_.pivot_positions[rank] = position;
    __syncthreads();

    for_each_item(count, [&](unsigned k) { bin[k] = 0; });
#pragma unroll 1
    for (unsigned step = pivots / 2; step > 0; step /= 2) {
      for_each_item(count, [&](unsigned k) {
        unsigned const j = bin[k] + step - 1;
        bin[k] += step & borrow(fixed_.pivot_codes[j], fixed_.pivot_positions[j], codes[k], item_position(k));
      });
    }
    for_each_item(count, [&](unsigned k) {
      bin[k] = bin[k] * (bins / pivots) + bin_in_gap(bin[k], codes[k], item_position(k), count, all);
    });
  }

  /// Lays a gap out as the codes equal to its lower pivot, by position; those in between, by code; and those
  /// equal to its upper pivot. Every step is monotonic, the roundings included.
  [[nodiscard]] __device__ __forceinline__ unsigned bin_in_gap(unsigned gap, Code code, unsigned position,
                                                               unsigned count, range const& all) const {
    bool const is_last = gap + 1 == pivots || gap >= count;
    Code const low = gap > 0 ? fixed_.pivot_codes[gap - 1] : all.lowest;
    Code const span = (is_last ? all.highest : fixed_.pivot_codes[gap]) - low;
    unsigned const start = gap > 0 ? fixed_.pivot_positions[gap - 1] : 0;
    unsigned const end = (span != 0 ? 2 * count : 0) + (is_last ? count : fixed_.pivot_positions[gap]);
    auto const between =
        ::min(static_cast<unsigned>(static_cast<float>(code - low) * __fdividef(count, span)), count);
    unsigned const along = code == low          ? position
                           : code - low == span ? 2 * count + position
                                                : count + between;
    return ::min(static_cast<unsigned>((along - start) * __fdividef(bins / pivots, end - start + 1)),
                 bins / pivots - 1);
  }

  /// Turns the counts into starts, working on both halves of a word at once.
  __device__ __forceinline__ void find_starts(unsigned count) {
    uint4& mine = reinterpret_cast<uint4*>(starts_)[threadIdx.x];
    uint4 const counts = mine;
    unsigned running = (counts.x + counts.y + counts.z + counts.w) * 0x10001U >> 16U;
    block_scan(fixed_.scan).ExclusiveSum(running, running);
    auto const advance = [&](unsigned pair) {
      unsigned const starts = running * 0x10001U + (pair << 16U);
      running += pair * 0x10001U >> 16U;
      return starts;
    };
    mine = uint4{advance(counts.x), advance(counts.y), advance(counts.z), advance(counts.w)};
    if (threadIdx.x == 0) starts_[bins] = count;
    __syncthreads();
  }

  /// Neighbouring lanes take neighbouring slots, so their reads fall side by side.
  template <class Parts>
  __device__ __forceinline__ void rank_within_bins(Code const (&codes)[items], unsigned count,
                                                   unsigned const (&place)[items]) {
    for_each_item(count, [&](unsigned k) {
      unsigned const slot = starts_[place[k] >> 16U] + (place[k] & 0xffffU);
      codes_[slot] = codes[k];
      labels_[slot] = (place[k] & 0xffff'0000U) | item_position(k);
    });
    if (threadIdx.x < step_slots) codes_[count + threadIdx.x] = ~Code{0}, labels_[count + threadIdx.x] = ~0U;
    __syncthreads();
#pragma unroll 1
    for (unsigned slot = threadIdx.x; slot < count; slot += threads) {
      Code const code = codes_[slot];
      unsigned const label = labels_[slot];
      unsigned rank = starts_[label >> 16U];
      unsigned const end = starts_[(label >> 16U) + 1];
      // Most bins take one step. It may overrun the bin, since nothing that follows in one sequence can
      // precede.
#pragma unroll 1
      for (unsigned first = rank; first < end; first += step_slots) {
#pragma unroll
        for (unsigned k = 0; k < step_slots; ++k) {
          int const ahead = borrow(codes_[first + k], labels_[first + k], code, label);
          if (!Parts::has_segments || first + k < end) rank -= ahead;
        }
      }
      order_[rank] = slot;
    }
    __syncthreads();
  }

  storage& fixed_;
  std::uint16_t* starts_;  // by bin
  Code* codes_;            // by slot: bin after bin, in any order within each
  unsigned* labels_;       // by slot: bin << 16 | position
  std::uint16_t* order_;   // by rank: the slot
};

}  // namespace muster::gpu_backend
