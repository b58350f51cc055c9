// One kernel gathers all columns. Where each is one word of the same size, a thread takes a record, and so
// reads its index once. Otherwise a task is one column of a tile of records, and neighbouring threads take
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

/// Returns the word that `is_new` needs, so that other loads can overlap the atomic.
__device__ __forceinline__ unsigned name_index(order_check const& check, std::size_t index,
                                               std::size_t limit) {
  if (index >= limit || check.named == nullptr) return 0;
  return atomicOr(&check.named[index & core::low_mask(check.word_bits)], 1U << (index >> check.word_bits));
}

/// False if the index is out of range, or has been named before.
__device__ __forceinline__ bool is_new(order_check const& check, std::size_t index, std::size_t limit,
                                       unsigned seen) {
  return index < limit && (seen == 0 || (seen >> (index >> check.word_bits) & 1U) == 0);
}

template <class Index>
__device__ __forceinline__ bool check_tile(order_check const& check, Index const* order, std::size_t limit,
                                           unsigned count) {
  bool is_sound = true;
  block_move<threads, 4>(
      count, [&](unsigned i) { return name_index(check, order[i], limit); },
      [&](unsigned i, unsigned seen) { is_sound &= is_new(check, order[i], limit, seen); });
  return is_sound;
}

/// For the whole block.
__device__ __forceinline__ void report_unless_sound(order_check const& check, bool is_sound) {
  if (__syncthreads_and(is_sound) != 0 || threadIdx.x != 0) return;
  check.is_bad != nullptr ? check.findings.raise(*check.is_bad, check.what) : check.findings.log(check.what);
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
  if (checks && column == 0) report_unless_sound(task.check, is_sound);
}

/// Whether most of 32 evenly spaced indices lie close to the next one, so that their loads share sectors.
template <class Index>
__device__ __forceinline__ bool is_coherent(Index const* order, std::size_t count) {
  constexpr Index close = 8;
  std::size_t const place = (count - 1) / warp_size * (threadIdx.x % warp_size);
  return __popc(__ballot_sync(~0U, count < 2 || static_cast<Index>(order[place + 1] - order[place] + close) <=
                                                    2 * close)) > 16;
}

/// With several `gridDim.y`, one column fits in the L2 cache but all do not. Then an order at random takes
/// the columns in turn, which finds most values in the cache, and a coherent one is left to the first row of
/// blocks.
template <class Word, class Index>
__global__ void __launch_bounds__(threads, 8)
    gather_records(previous_kernel const previous, __grid_constant__ gather_task const task,
                   Index const* order) {
  constexpr int batch = 32 / sizeof(Word);
  previous.await();
  std::size_t const total = task.to.count.get();
  std::size_t const limit = task.from.count.get();
  bool const takes_all = gridDim.y == 1 || is_coherent(order, total);
  if (takes_all && blockIdx.y > 0) return;
  bool const checks = task.check.what != core::finding::none && blockIdx.y == 0;
  bool is_sound = true;
  if (takes_all) {
    for (std::size_t i = grid_thread(); i < total; i += grid_threads()) {
      std::size_t const index = order[i];
      unsigned const seen = checks ? name_index(task.check, index, limit) : 0;
#pragma unroll 1
      for (int first = 0; first < task.to.column_count && index < limit; first += batch) {
        Word words[batch];
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          if (first + k < task.to.column_count)
            words[k] = task.from.columns[first + k].template as<Word const>()[index];
        }
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          if (first + k < task.to.column_count) task.to.columns[first + k].template as<Word>()[i] = words[k];
        }
      }
      is_sound &= is_new(task.check, index, limit, seen);
    }
  } else {
    constexpr unsigned tile = 4 * threads;
    for (std::size_t first = std::size_t{blockIdx.x} * tile; first < total;
         first += std::size_t{gridDim.x} * tile) {
      auto const count = static_cast<unsigned>(::min(total - first, std::size_t{tile}));
      block_move<threads, 4>(
          count,
          [&](unsigned i) {
            return order[first + i] < limit
                       ? task.from.columns[blockIdx.y].template as<Word const>()[order[first + i]]
                       : Word{};
          },
          [&](unsigned i, Word word) {
            if (order[first + i] < limit) task.to.columns[blockIdx.y].template as<Word>()[first + i] = word;
          });
      if (checks) is_sound &= check_tile(task.check, order + first, limit, count);
    }
  }
  if (checks) report_unless_sound(task.check, is_sound);
}

/// The size of the one aligned word that each column has, or zero.
std::size_t common_word(core::table const& from, core::table const& to) {
  std::size_t const width = to.columns[0].width;
  for (int i = 0; i < to.column_count; ++i) {
    if (to.columns[i].width != width ||
        move_width(from.columns[i].first, to.columns[i].first, width) != width)
      return 0;
  }
  return width;
}

}  // namespace

void gather(job const& work, core::table const& from, core::column order, core::table const& to,
            order_check const& check) {
  if (std::size_t const word_size = common_word(from, to);
      to.column_count >= work.tuned().move.fewest_columns_by_record && (word_size == 4 || word_size == 8)) {
    bool const sweeps = from.bytes() > work.tuned().move.cached_bytes &&
                        from.size() * word_size <= work.tuned().move.cached_bytes;
    // Rows that turn out not to be needed take time to start, so they are short.
    std::size_t const tiles = core::divide_up(to.size(), threads);
    grid const shape{sweeps ? std::min<std::size_t>(tiles, 8 * work.tuned().multiprocessors)
                            : sweeping_blocks(work, tiles),
                     threads, 0, sweeps ? static_cast<unsigned>(to.column_count) : 1};
    return core::with_word(word_size == 8, [&](auto word) {
      with_integers(order, [&](auto* indices) {
        launch(work, gather_records<decltype(word), std::decay_t<decltype(*indices)>>, shape,
               {from, to, check, 0}, indices);
      });
    });
  }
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
