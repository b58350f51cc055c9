// Each block walks its share of the segments, and sorts as many at once as fit in its shared memory. One that
// does not fit by itself is left to the levels of the sample sort.
#include "core/formats.hpp"
#include "gpu/block/block_sort.cuh"
#include "gpu/block/merge_path.cuh"
#include "gpu/sort/sample/sample_sort.hpp"
#include "gpu/sort/sample/shared_tile.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = eight_each::threads;

__device__ void leave_to_levels(given_segments const& list, unsigned begin, unsigned count) {
  auto const claim = cuda::std::bit_cast<unsigned long long>(given_segments::totals{count, 1});
  auto const before = cuda::std::bit_cast<given_segments::totals>(
      atomicAdd(reinterpret_cast<unsigned long long*>(list.total), claim));
  list.entries[before.segments] = {before.items, count, begin - before.items};
}

template <class Code>
__global__ void __launch_bounds__(threads, resident_blocks<eight_each>)
    sort_whole_segments(previous_kernel const previous, __grid_constant__ items const data,
                        __grid_constant__ device_segments const segments, unsigned const capacity,
                        __grid_constant__ longer_segments const longer) {
  using sorter_type = block_sorter<Code, eight_each>;
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ block_sort_storage<Code> storage;
  __shared__ struct {
    std::size_t next;
    std::size_t last;
    unsigned end;
  } share;
  shared_tile<threads> const tile{data, memory, capacity};

  core::segment_table const& table = segments.table;
  previous.await();
  if (segments.verdict->bad_offsets != 0) return;
  if (unsigned const side = threadIdx.x / warp_size; side < 2) {
    merge_path const path(table, gridDim.x);
    std::size_t const segment = path.segment_at(path.begin_of(blockIdx.x + side));
    if (threadIdx.x == 0) share.next = segment;
    if (threadIdx.x == warp_size) share.last = segment, share.end = static_cast<unsigned>(table[segment]);
  }
  __syncthreads();

  for (std::size_t next = share.next; next < share.last;) {
    auto const begin = static_cast<unsigned>(table[next]);
    if (auto const length = static_cast<unsigned>(table[next + 1]) - begin; length > capacity) {
      if (threadIdx.x == 0) leave_to_levels(longer.lists[length > longer.most_for_one_level], begin, length);
      ++next;
      continue;
    }
    // The items are on their way while the offsets say how many of them belong.
    __syncthreads();
    tile.start_loading(begin, ::min(share.end - begin, capacity));

    sorter_type sorter(storage, memory + capacity * data.item_size(), capacity);
    sorter.forget_segments(capacity);
    __syncthreads();
    for (int taken = threads; taken == threads; next += taken) {
      std::size_t const mine = ::min(next + threadIdx.x, share.last - 1);
      unsigned const from = static_cast<unsigned>(table[mine]) - begin;
      unsigned const to = static_cast<unsigned>(table[mine + 1]) - begin;
      bool const fits = next + threadIdx.x < share.last && to <= capacity;
      if (table.offsets != nullptr) prefetch(table.address_of(::min(mine + 3 * threads, share.last)));
      if (fits && to > from) sorter.note_segment(from, to);
      taken = __syncthreads_count(fits);
    }
    unsigned const count = static_cast<unsigned>(table[next]) - begin;
    await_copies();
    if (count == 0) continue;
    sorter.sort_segments(count, tile);
    tile.store(begin, count, sorter.order());
  }
}

}  // namespace

void sort_short_segments(job const& work, sample_sort_plan const& plan, items const& data,
                         device_segments const& segments, longer_segments const& longer) {
  if (segments.table.count.capacity == 0) return;
  unsigned const capacity = plan.short_capacity;
  core::with_word(data.key.bits > 32, [&](auto code) {
    launch(work, sort_whole_segments<decltype(code)>,
           {plan.short_blocks, threads, eight_each::bytes(capacity, data.item_size())}, data, segments,
           capacity, longer);
  });
}

}  // namespace muster::gpu_backend
