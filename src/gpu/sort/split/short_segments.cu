// Each block walks its share of the segments, and sorts as many at once as fit in its shared memory. One that
// does not fit by itself is left to the levels of the sample sort.
#include <algorithm>

#include "core/formats.hpp"
#include "gpu/segment/path.cuh"
#include "gpu/sort/block_sort.cuh"
#include "gpu/sort/split/runs.cuh"
#include "gpu/sort/split/split.hpp"
#include "gpu/sort/tile.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = block_sort_threads;
constexpr unsigned most_unbinned = 16;

__device__ void leave_to_levels(given_segments const& longer, unsigned begin, unsigned count) {
  auto const claim = cuda::std::bit_cast<unsigned long long>(given_segments::totals{count, 1});
  auto const before = cuda::std::bit_cast<given_segments::totals>(
      atomicAdd(reinterpret_cast<unsigned long long*>(longer.total), claim));
  longer.entries[before.segments] = {before.items, count, begin - before.items};
}

/// For segments so short that each item may as well compare itself with all the others. `room` has space for
/// the codes and the order.
template <class Code>
__device__ __forceinline__ std::uint16_t const* order_by_counting(Code const (&codes)[block_sort_items],
                                                                  unsigned count, unsigned const* bounds,
                                                                  std::byte* room) {
  constexpr unsigned step = 4;
  auto* const all = reinterpret_cast<Code*>(room);
  auto* const order = reinterpret_cast<std::uint16_t*>(all + count + step);
#pragma unroll
  for (unsigned k = 0; k < block_sort_items; ++k) {
    if (item_position(k) < count) all[item_position(k)] = codes[k];
  }
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < block_sort_items; ++k) {
    unsigned const position = item_position(k);
    if (position >= count) break;
    unsigned rank = bounds[position] >> 16U;
    unsigned const end = bounds[position] & 0xffffU;
#pragma unroll 1
    for (unsigned first = rank; first < end; first += step) {
#pragma unroll
      for (unsigned j = first; j < first + step; ++j) {
        int const ahead = borrow(all[j], j, codes[k], position);
        if (j < end) rank -= ahead;
      }
    }
    order[rank] = position;
  }
  __syncthreads();
  return order;
}

template <class Code>
__global__ void __launch_bounds__(threads, 2)
    sort_whole_segments(__grid_constant__ items const data, __grid_constant__ device_segments const segments,
                        unsigned const capacity, given_segments const longer) {
  extern __shared__ __align__(16) std::byte memory[];
  __shared__ typename block_sorter<Code>::storage storage;
  auto* const bounds = reinterpret_cast<unsigned*>(memory);
  std::byte* const held = memory + capacity * sizeof *bounds;
  std::byte* const sorting_room = held + capacity * (data.keyed.size + data.companion.size);
  auto const for_each_strip = [&](auto visit) {
#pragma unroll 1
    for (int which = 0; which < (data.companion.size != 0 ? 2 : 1); ++which)
      visit(which == 0 ? data.keyed : data.companion, held + which * capacity * data.keyed.size);
  };
  await_previous_kernel();
  if (segments.verdict->bad_offsets != 0) return;
  core::segment_table const& table = segments.table;
  segment_path const path(table, gridDim.x);
  std::size_t next = path.segment_at(path.begin_of(blockIdx.x));
  std::size_t const last = path.segment_at(path.begin_of(blockIdx.x + 1));
  auto const end = static_cast<unsigned>(table[last]);

  while (next < last) {
    // The items are on their way while the offsets say how many of them belong.
    auto const begin = static_cast<unsigned>(table[next]);
    for_each_strip([&](strip const& array, std::byte* room) {
      start_loading<threads>(room, array.from + std::size_t{begin} * array.size,
                             ::min(end - begin, capacity) * array.size);
    });
    __pipeline_commit();
    for (unsigned i = threadIdx.x; i < capacity / 4; i += threads)
      reinterpret_cast<uint4*>(bounds)[i] = uint4{};
    __syncthreads();

    std::size_t const first = next;
    unsigned longest = 0;
    for (int taken = threads; taken == threads; next += taken) {
      std::size_t const mine = ::min(next + threadIdx.x, last - 1);
      unsigned const from = static_cast<unsigned>(table[mine]) - begin;
      unsigned const to = static_cast<unsigned>(table[mine + 1]) - begin;
      bool const fits = next + threadIdx.x < last && to <= capacity;
      if (fits && to > from) bounds[from] = from << 16U | to, longest = ::max(longest, to - from);
      taken = __syncthreads_count(fits);
    }
    bool const too_long = next == first;
    if (too_long) ++next;
    unsigned const count = static_cast<unsigned>(table[next]) - begin;
    if (too_long && threadIdx.x == 0) leave_to_levels(longer, begin, count);
    __pipeline_wait_prior(0);
    bool const needs_bins = __syncthreads_or(longest > most_unbinned) != 0;
    if (too_long || count == 0) continue;

    scan_in_place<threads, block_sort_items>(bounds, count, cuda::maximum<>{});
    Code codes[block_sort_items];
    load_codes(codes, count, [&](auto const& position, auto& batch) {
      data.key.read_moved([&](int k) { return held + position[k] * data.keyed.size; }, batch);
    });
    auto const store = [&](auto const& order) {
      for_each_strip([&](strip const& array, std::byte const* room) {
        if (array.to != nullptr)
          store_in_order<threads>(array.to + std::size_t{begin} * array.size, room, array.size, count, order);
      });
    };
    if (needs_bins) {
      block_sorter<Code> sorter(storage, sorting_room, capacity);
      sorter.sort(codes, count, segmented{bounds});
      store(sorter);
    } else {
      store(order_by_counting(codes, count, bounds, sorting_room));
    }
    __syncthreads();
  }
}

}  // namespace

void sort_short_segments(job const& work, items const& data, device_segments const& segments,
                         unsigned capacity, given_segments longer) {
  if (segments.table.count.capacity == 0) return;
  // A share's last tile is half empty, and a few shares for each block even out their different speeds.
  std::size_t const blocks = std::min<std::size_t>(core::divide_up(segments.table.most_cost(), capacity),
                                                   8 * work.device().multiprocessors);
  core::with_word(data.key.bits > 32, [&](auto code) {
    std::size_t const bytes = capacity * (sizeof(unsigned) + data.keyed.size + data.companion.size) +
                              block_sort_bytes(capacity, sizeof code);
    launch(work, sort_whole_segments<decltype(code)>, {blocks, threads, bytes}, data, segments, capacity,
           longer);
  });
}

}  // namespace muster::gpu_backend
