// A stable sample sort that takes the items through memory twice. Each tile is reordered by bucket on its way
// to a spare array, which writes to one place at a time and needs no count in advance. Each bucket is then
// collected from all the tiles, and sorted in the cache on its way back.
#include "cpu/sort/items.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "cpu/move.hpp"
#include "cpu/segments.hpp"
#include "cpu/sort/bare_keys.hpp"
#include "cpu/sort/bucket.hpp"

namespace muster::cpu_backend {
namespace {

/// Beyond this many times what the cache holds, splitting first is faster even on one thread.
constexpr std::size_t most_unsplit = 4;
/// With fewer, looking for order would add a hundredth to a sort that finds none.
constexpr std::size_t fewest_for_order_check = 4096;

class sample_sort {
 public:
  sample_sort(item_layout const& layout, std::byte const* items, std::size_t count, std::size_t threads)
      : layout_(layout),
        items_(items),
        count_(count),
        threads_(threads),
        depth_(std::min(core::bit_width(std::max(count / layout.cached_count(), 4 * threads - 1)), 12)),
        buckets_(std::size_t{1} << depth_),
        tile_(std::min(std::max(layout.cached_count(), 16 * buckets_), core::divide_up(count, 2 * threads))),
        tiles_(core::divide_up(count, tile_)),
        spare_(count * layout.size),
        run_starts_(tiles_ * (buckets_ + 1)) {}

  void sort_into(std::byte* to) {
    choose_splitters();
    core::host_buffer<std::uint64_t> const trees(threads_ * buckets_);
    core::host_buffer<std::uint16_t> const homes(threads_ * tile_);
    core::run_tasks(threads_, tiles_, [&](std::size_t thread, std::size_t tile) {
      split(tile, &trees[thread * buckets_], &homes[thread * tile_]);
    });
    std::vector<std::size_t> starts(buckets_ + 1);
    core::parallel_for(
        buckets_ + 1,
        [&](std::size_t begin, std::size_t end) {
          for (std::size_t tile = 0; tile < tiles_; ++tile) {
            for (std::size_t bucket = begin; bucket < end; ++bucket) starts[bucket] += runs_of(tile)[bucket];
          }
        },
        128);
    std::size_t largest = 0;
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket)
      largest = std::max(largest, starts[bucket + 1] - starts[bucket]);
    // In whole steps, so that the next call is likely to ask for no more.
    bucket_sorters const sorters(layout_, core::round_up(largest, layout_.cached_count()), threads_);
    core::run_tasks(threads_, buckets_, [&](std::size_t thread, std::size_t bucket) {
      collect(bucket, sorters[thread].buffer());
      sorters[thread].sort(sorters[thread].buffer(), to + starts[bucket] * layout_.size,
                           starts[bucket + 1] - starts[bucket]);
    });
  }

 private:
  /// A code, and the tile that it came from. Equal codes of later tiles follow it, which keeps buckets even.
  using splitter = std::pair<std::uint64_t, std::size_t>;

  [[nodiscard]] std::uint32_t* runs_of(std::size_t tile) const { return &run_starts_[tile * (buckets_ + 1)]; }

  void choose_splitters() {
    constexpr std::size_t oversampling = 8;
    std::uint64_t const seed = core::fresh_host_seed();
    std::vector<splitter> sample(buckets_ * oversampling);
    auto const position = [&](std::size_t i) { return core::random_bits(seed + i) % count_; };
    for_each_code(
        layout_.key, 0, sample.size(),
        [&](core::key_field const& field, std::size_t i) {
          return items_ + position(i) * layout_.size + field.offset;
        },
        [&](auto const& codes, std::size_t first, std::size_t length) {
          for (std::size_t k = 0; k < length; ++k)
            sample[first + k] = {codes[k], position(first + k) / tile_};
        });
    std::sort(sample.begin(), sample.end());
    for (std::size_t i = 1; i < buckets_; ++i) splitters_.push_back(sample[i * oversampling]);
  }

  /// Lays out the splitters in breadth-first order, as one tile sees them: an item follows a node if its code
  /// is higher. Returns how many precede every item, but have no lower code to stand for that.
  std::size_t plant(std::size_t tile, std::uint64_t* tree) const {
    std::size_t floor = 0;
    for (std::size_t number = 1; number < buckets_; ++number) {
      auto const [code, origin] = splitters_[number - 1];
      tree[(buckets_ + number) >> (__builtin_ctzll(number) + 1)] =
          origin < tile && code > 0 ? code - 1 : code;
      floor += origin < tile && code == 0 ? 1 : 0;
    }
    return floor;
  }

  void split(std::size_t tile, std::uint64_t* tree, std::uint16_t* homes) const {
    std::size_t const size = layout_.size;
    std::size_t const count = std::min(tile_, count_ - tile * tile_);
    std::byte const* const from = items_ + tile * tile_ * size;
    std::size_t const floor = plant(tile, tree);
    std::uint32_t* const ends = runs_of(tile);
    std::fill_n(ends, buckets_ + 1, 0);
    layout_.for_each_code_in(
        from, count,
        [&, depth = depth_, buckets = buckets_](auto const& codes, std::size_t first, std::size_t length) {
          // Eight searches at once hide each other's latency.
          for (std::size_t half = 0; half < length; half += 8) {
            std::size_t node[8] = {1, 1, 1, 1, 1, 1, 1, 1};
            for (int step = 0; step < depth; ++step) {
#pragma GCC unroll 8
              for (std::size_t k = 0; k < 8; ++k)
                node[k] = 2 * node[k] + (tree[node[k]] < codes[half + k] ? 1 : 0);
            }
            for (std::size_t k = 0; k < std::min<std::size_t>(8, length - half); ++k) {
              ++ends[homes[first + half + k] =
                         static_cast<std::uint16_t>(std::max(node[k] - buckets, floor))];
            }
          }
        });
    // Filling each run from its end leaves `ends` holding the starts.
    std::partial_sum(ends, ends + buckets_ + 1, ends);
    with_copier(size, [=, to = &spare_[tile * tile_ * size]](auto copy) {
      constexpr std::size_t lookahead = 24;
      for (std::size_t i = count; i-- > 0;) {
        if (i >= lookahead) prefetch_start(to + (ends[homes[i - lookahead]] - 1) * size, size);
        copy(to + --ends[homes[i]] * size, from + i * size);
      }
    });
  }

  void collect(std::size_t bucket, std::byte* to) const {
    auto const run = [&](std::size_t tile) {
      return &spare_[(tile * tile_ + runs_of(tile)[bucket]) * layout_.size];
    };
    auto const bytes = [&](std::size_t tile) {
      return (runs_of(tile)[bucket + 1] - runs_of(tile)[bucket]) * layout_.size;
    };
    // Runs are too short for the hardware to see them coming.
    constexpr std::size_t lookahead = 3;
    for (std::size_t tile = 0; tile < tiles_; ++tile) {
      if (tile + 4 * lookahead < tiles_) __builtin_prefetch(runs_of(tile + 4 * lookahead) + bucket);
      if (tile + lookahead < tiles_) prefetch_start(run(tile + lookahead), bytes(tile + lookahead));
      std::memcpy(to, run(tile), bytes(tile));
      to += bytes(tile);
    }
  }

  item_layout layout_;
  std::byte const* items_;
  std::size_t count_;
  std::size_t threads_;
  int depth_;
  std::size_t buckets_;
  std::size_t tile_;
  std::size_t tiles_;
  core::host_buffer<std::byte> spare_;
  core::host_buffer<std::uint32_t> run_starts_;  // by tile and bucket
  std::vector<splitter> splitters_;
};

}  // namespace

bool is_in_order(item_layout const& layout, std::byte const* items, std::size_t count) {
  constexpr std::size_t step = 256;
  std::atomic<bool> in_order{true};
  core::parallel_for(count - 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end && in_order; first += step) {
      std::uint64_t previous = 0;
      bool rises = true;
      layout.for_each_code_in(items + first * layout.size, std::min(step, end - first) + 1,
                              [&](auto const& codes, std::size_t /*first*/, std::size_t /*length*/) {
                                for (std::uint64_t const code : codes)
                                  rises &= std::exchange(previous, code) <= code;
                              });
      if (!rises) in_order = false;
    }
  });
  return in_order;
}

void sort_items(item_layout const& layout, std::byte const* from, std::byte* to, std::size_t count) {
  std::size_t const threads = count < fewest_for_threads ? 1 : core::threads_for(count, 2048);
  bool const is_bare = are_bare_keys(layout, to);
  if (count >= fewest_for_order_check && is_in_order(layout, from, count)) {
    if (from != to) core::parallel_copy(to, from, count * layout.size);
  } else if (threads == 1 && is_bare) {
    sort_bare_keys(layout, from, to, count);
  } else if (threads == 1 && count <= most_unsplit * layout.cached_count()) {
    bucket_sorters(layout, count, 1)[0].sort(from, to, count);
  } else {
    sample_sort(layout, from, count, threads).sort_into(to);
  }
}

bool sort_item_segments(item_layout const& layout, std::byte* items, core::segment_table const& table) {
  segment_schedule const schedule(table, 8 * most_unsplit * layout.cached_count());
  if (!schedule.is_sound()) return false;
  if (schedule.longest_short() < 2 && schedule.long_segments().empty()) return true;
  bucket_sorters const sorters(layout, schedule.longest_short(), schedule.threads());

  // Each long segment allocates, so they are sorted aside until the last has succeeded.
  auto const for_each_long = [&](auto visit) {
    std::size_t offset = 0;
    for (std::size_t const segment : schedule.long_segments()) {
      std::size_t const count = table[segment + 1] - table[segment];
      visit(items + table[segment] * layout.size, offset, count);
      offset += count * layout.size;
    }
    return offset;
  };
  core::host_buffer<std::byte> const aside(for_each_long([](auto... /*unused*/) {}));
  for_each_long([&](std::byte* first, std::size_t offset, std::size_t count) {
    sort_items(layout, first, &aside[offset], count);
  });
  for_each_long([&](std::byte* first, std::size_t offset, std::size_t count) {
    core::parallel_copy(first, &aside[offset], count * layout.size);
  });

  schedule.for_each_short(
      [&](std::size_t thread, segment_bundle const& bundle) { sorters[thread].sort(bundle, items); },
      [&](std::size_t thread, std::size_t /*segment*/, std::size_t begin, std::size_t end) {
        sorters[thread].sort(items + begin * layout.size, items + begin * layout.size, end - begin);
      });
  return true;
}

}  // namespace muster::cpu_backend
