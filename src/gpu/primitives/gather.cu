// One kernel gathers all columns. A task is one column of a tile of records. Neighbouring threads take
// neighbouring words of the output, so stores coalesce, and so do the loads of a wide value.
#include <algorithm>
#include <cstdint>

#include "gpu/block/move.cuh"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned resident_blocks = 5;

/// Narrow words take more loads to keep the same bytes in flight.
constexpr unsigned in_flight(std::size_t word_size) { return word_size == 16 ? 4 : 8; }

struct gather_task {
  core::table from;
  core::table to;
  order_check check;
  unsigned tile;  // records. If there are several, their words are few enough for `small_divisor`.
};

template <class Index>
__device__ __forceinline__ void gather_tile(gather_task const& task, unsigned column, Index const* order,
                                            std::size_t limit, std::size_t first, unsigned count) {
  core::column const& source = task.from.columns[column];
  std::byte* const target = task.to.columns[column].first;
  with_width(move_width(source.first, target, source.width), [&](auto word) {
    using word_type = decltype(word);
    struct loaded {
      word_type word;
      bool is_in_range;
    };
    auto const words = static_cast<unsigned>(source.width / sizeof word);
    auto const move = [&](auto record_of) {
      block_move<threads, in_flight(sizeof word)>(
          count * words,
          [&, from = source.as<word_type const>()](unsigned i) {
            unsigned const record = record_of(i);
            std::size_t const index = order[record];
            return loaded{index < limit ? from[index * words + (i - record * words)] : word_type{},
                          index < limit};
          },
          [to = reinterpret_cast<word_type*>(target) + first * words](unsigned i, loaded const& value) {
            if (value.is_in_range) to[i] = value.word;
          });
    };
    if (sizeof word >= 4 && words == 1) return move([](unsigned i) { return i; });
    // In a tile of one record, `mask` makes each quotient zero.
    move([divisor = small_divisor(task.tile > 1 ? words : 1), mask = task.tile > 1 ? ~0U : 0](unsigned i) {
      return divisor.quotient(i) & mask;
    });
  });
}

/// False if an index is out of range, or has been named before.
template <class Index>
__device__ __forceinline__ bool check_tile(order_check const& check, Index const* order, std::size_t limit,
                                           unsigned count) {
  bool is_sound = true;
  block_move<threads, 8>(
      count,
      [&](unsigned i) {
        std::size_t const index = order[i];
        if (index >= limit || check.named == nullptr) return index >= limit ? 1U : 0U;
        return atomicOr(&check.named[index & core::low_mask(check.word_bits)],
                        1U << (index >> check.word_bits));
      },
      [&](unsigned i, unsigned seen) {
        is_sound &= order[i] < limit && (check.named == nullptr ||
                                         (seen >> (std::size_t{order[i]} >> check.word_bits) & 1U) == 0);
      });
  return is_sound;
}

template <class Index>
__global__ void __launch_bounds__(threads, resident_blocks)
    gather_columns(previous_kernel const previous, __grid_constant__ gather_task const task,
                   Index const* order) {
  previous.await();
  std::size_t const total = task.to.count.get();
  std::size_t const limit = task.from.count.get();
  bool const checks = task.check.what != core::finding::none;
  bool is_sound = true;
  // Neighbouring blocks share a tile, so its indices come from the cache.
  unsigned const columns = task.to.column_count;
  unsigned const column = blockIdx.x % columns;
  std::size_t const step = std::size_t{gridDim.x / columns} * task.tile;
  for (std::size_t first = std::size_t{blockIdx.x / columns} * task.tile; first < total; first += step) {
    auto const count = static_cast<unsigned>(::min(total - first, std::size_t{task.tile}));
    gather_tile(task, column, order + first, limit, first, count);
    if (checks && column == 0) is_sound &= check_tile(task.check, order + first, limit, count);
  }
  if (!checks || column != 0 || __syncthreads_and(is_sound) != 0 || threadIdx.x != 0) return;
  task.check.is_bad != nullptr ? task.check.findings.raise(*task.check.is_bad, task.check.what)
                               : task.check.findings.log(task.check.what);
}

}  // namespace

void gather(job const& work, core::table const& from, core::column order, core::table const& to,
            order_check const& check) {
  std::size_t tile = threads * in_flight(1);
  std::size_t all_words = 0;
  std::size_t most_words = 0;
  for (int i = 0; i < to.column_count; ++i) {
    std::size_t const word_size = move_width(from.columns[i].first, to.columns[i].first, to.columns[i].width);
    std::size_t const words = to.columns[i].width / word_size;
    tile = std::min(tile, threads * in_flight(word_size) / words);
    all_words += words;
    most_words = std::max(most_words, words);
  }
  // A small array takes a word a thread, and so more blocks.
  if (to.size() * all_words <= std::size_t{threads} * work.tuned().launch.few_blocks * 2)
    tile = threads / most_words;
  gather_task const task{from, to, check, static_cast<unsigned>(std::max<std::size_t>(tile, 1))};
  grid const shape{sweeping_blocks(work, core::divide_up(to.size(), task.tile)) * to.column_count, threads};
  with_integers(order, [&](auto* indices) {
    launch(work, gather_columns<std::decay_t<decltype(*indices)>>, shape, task, indices);
  });
}

}  // namespace muster::gpu_backend
