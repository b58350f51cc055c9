// Top-k of many rows, each in one read. Once k elements are in hand, the k-th best is a threshold that few of
// the rest pass.
#include <cstdint>
#include <cub/block/block_scan.cuh>

#include "core/formats.hpp"
#include "gpu/block/block_sort.cuh"
#include "gpu/top_k/top_k.hpp"

namespace muster::gpu_backend {
namespace {

struct row_task {
  core::key_word word;
  std::size_t rows;
  unsigned length;
  unsigned k;
  core::column chosen;
};

constexpr unsigned warp_threads = 256;

/// Lane i holds the i-th best so far. The first batch fills the lanes by repeated warp-wide minima. After
/// that, an element that passes the threshold is inserted by moving those behind it up a lane.
template <class Code, unsigned Batch>
__global__ void __launch_bounds__(warp_threads)
    insert_in_lanes(previous_kernel const previous, __grid_constant__ row_task const task) {
  previous.await();
  unsigned const lane = threadIdx.x % warp_size;
  for (std::size_t row = grid_thread() / warp_size; row < task.rows; row += grid_threads() / warp_size) {
    Code codes[Batch];
    auto const read = [&](unsigned first) {
      task.word.read_at(
          [&](core::key_field const& field, int b) {
            return field.values.at(row * task.length + ::min(first + b * warp_size + lane, task.length - 1));
          },
          codes);
    };
    read(0);
    unsigned positions[Batch];
#pragma unroll
    for (unsigned b = 0; b < Batch; ++b) {
      positions[b] = b * warp_size + lane;
      if (positions[b] >= task.length) codes[b] = ~Code{0};
    }
    Code best_code = ~Code{0};
    unsigned best_position = 0;
    Code threshold = 0;
    for (unsigned rank = 0; rank < task.k; ++rank) {
      Code lowest = codes[0];
#pragma unroll
      for (Code const code : codes) lowest = ::min(lowest, code);
      threshold = ~warp_highest(~lowest);
      unsigned first = ~0U;
#pragma unroll
      for (unsigned b = 0; b < Batch; ++b) first = ::min(first, codes[b] == threshold ? positions[b] : ~0U);
      first = ~warp_highest(~first);
#pragma unroll
      for (unsigned b = 0; b < Batch; ++b) {
        if (positions[b] == first) codes[b] = ~Code{0}, positions[b] = ~0U;
      }
      if (lane == rank) best_code = threshold, best_position = first;
    }

    for (unsigned first = Batch * warp_size; first < task.length; first += Batch * warp_size) {
      read(first);
#pragma unroll
      for (unsigned b = 0; b < Batch; ++b) {
        unsigned const base = first + b * warp_size;
        for (unsigned pending = __ballot_sync(~0U, base + lane < task.length && codes[b] < threshold);
             pending != 0;) {
          unsigned const source = __ffs(pending) - 1;
          Code const code = __shfl_sync(~0U, codes[b], source);
          unsigned const place = __popc(__ballot_sync(~0U, best_code <= code));
          Code const below = __shfl_up_sync(~0U, best_code, 1);
          unsigned const below_position = __shfl_up_sync(~0U, best_position, 1);
          if (lane >= place)
            best_code = lane == place ? code : below,
            best_position = lane == place ? base + source : below_position;
          threshold = __shfl_sync(~0U, best_code, task.k - 1);
          pending &= (pending - 1) & __ballot_sync(~0U, codes[b] < threshold);
        }
      }
    }
    if (lane < task.k) core::set_index(task.chosen, row * task.k + lane, row * task.length + best_position);
  }
}

constexpr unsigned shortlist_threads = eight_each::threads;

/// Elements that pass the threshold join a shortlist in their input order. When that is full, it is sorted
/// and cut back to k.
template <class Code>
__global__ void __launch_bounds__(shortlist_threads, 2)
    keep_shortlist(previous_kernel const previous, __grid_constant__ row_task const task,
                   unsigned const capacity) {
  using sorter_type = block_sorter<Code, eight_each>;
  constexpr unsigned items = sorter_type::items;
  using block_scan = cub::BlockScan<unsigned, shortlist_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  extern __shared__ __align__(128) std::byte memory[];
  __shared__ block_sort_storage<Code> storage;
  __shared__ typename block_scan::TempStorage scan_storage;
  auto* const listed = reinterpret_cast<unsigned*>(memory);
  sorter_type sorter(storage, memory + capacity * sizeof *listed, capacity);
  previous.await();
  std::size_t const row_begin = std::size_t{blockIdx.x} * task.length;
  auto const read = [&](auto position, auto& codes) {
    task.word.read_at(
        [&](core::key_field const& field, int k) { return field.values.at(row_begin + position(k)); }, codes);
  };

  unsigned count = 0;
  Code threshold = 0;
  bool is_open = true;
  for (unsigned next = 0; next < task.length;) {
    unsigned const mine = next + threadIdx.x * items;
    Code codes[items];
    if (unsigned const later = mine + 2 * shortlist_threads * items;
        later < task.length && task.word.field_count > 0)
      prefetch(task.word.fields[0].values.at(row_begin + later));
    read([&](int k) { return ::min(mine + k, task.length - 1); }, codes);
    unsigned passing = 0;
#pragma unroll
    for (unsigned k = 0; k < items; ++k)
      passing |= mine + k < task.length && (is_open || codes[k] < threshold) ? 1U << k : 0;
    unsigned place = 0;
    unsigned added = 0;
    block_scan(scan_storage).ExclusiveSum(__popc(passing), place, added);
    for (place += count; passing != 0 && place < capacity; passing &= passing - 1)
      listed[place++] = mine + __ffs(passing) - 1;
    __syncthreads();
    count = ::min(count + added, capacity);
    next = count == capacity ? listed[capacity - 1] + 1 : next + shortlist_threads * items;
    if (count < capacity && next < task.length) continue;

    sorter.sort(count,
                [&](auto position, auto& batch) { read([&](int k) { return listed[position(k)]; }, batch); });
    unsigned best[items / 2];
#pragma unroll
    for (unsigned k = 0; k < items / 2; ++k)
      best[k] = listed[sorter.order()[::min(threadIdx.x + k * shortlist_threads, task.k - 1)]];
    Code worst[1];
    read([&](int /*k*/) { return listed[sorter.order()[task.k - 1]]; }, worst);
    threshold = worst[0];
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < items / 2; ++k) {
      if (threadIdx.x + k * shortlist_threads >= task.k) break;
      listed[threadIdx.x + k * shortlist_threads] = best[k];
      if (next >= task.length)
        core::set_index(task.chosen, std::size_t{blockIdx.x} * task.k + threadIdx.x + k * shortlist_threads,
                        row_begin + best[k]);
    }
    count = task.k;
    is_open = false;
  }
}

row_task task_of(core::selection const& query, core::key_word const& word, core::column chosen) {
  return {word, query.rows, static_cast<unsigned>(query.row_length), static_cast<unsigned>(query.k), chosen};
}

}  // namespace

void select_by_warps(job const& work, core::selection const& query, core::key_word const& word,
                     core::column chosen) {
  grid const shape{sweeping_blocks(work, core::divide_up(query.rows, warp_threads / warp_size)),
                   warp_threads};
  core::with_word(word.bits > 32, [&](auto code) {
    launch(work,
           query.row_length <= 64 ? insert_in_lanes<decltype(code), 2> : insert_in_lanes<decltype(code), 8>,
           shape, task_of(query, word, chosen));
  });
}

void select_by_blocks(job const& work, core::selection const& query, core::key_word const& word,
                      unsigned capacity, core::column chosen) {
  core::with_word(word.bits > 32, [&](auto code) {
    std::size_t const bytes = capacity * sizeof(unsigned) + eight_each::bytes(capacity);
    launch(work, keep_shortlist<decltype(code)>, {query.rows, shortlist_threads, bytes},
           task_of(query, word, chosen), capacity);
  });
}

}  // namespace muster::gpu_backend
