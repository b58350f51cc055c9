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
#include "cpu/move.hpp"
#include "cpu/segments.hpp"
#include "cpu/sort/bare_keys.hpp"
#include "cpu/sort/bucket.hpp"
#include "cpu/sort/splitters.hpp"

namespace muster::cpu_backend {
namespace {

/// Beyond this many times what the cache holds, splitting first is faster even on one thread.
constexpr std::size_t most_unsplit = 8;
/// With fewer, looking for order would add over a hundredth to a sort that finds none.
constexpr std::size_t fewest_for_order_check = 4096;
/// Splitting takes so much longer than vqsort's partitions that two threads do not beat one.
constexpr std::size_t fewest_threads_for_bare_keys = 3;

constexpr std::size_t most_stack_bytes = 6144;
constexpr std::size_t most_buckets = 4096;

/// Small buckets sort fastest, but many make short runs. So beyond a thousand they first grow to eight times
/// their best size.
std::size_t buckets_for(item_layout const& layout, std::size_t count) {
  std::size_t const small_ones = count / std::min(layout.cached_count(), bucket_sorter::best_count);
  return std::min(small_ones, std::clamp<std::size_t>(small_ones / 8, 1024, most_buckets));
}

/// A tile has a run of about a kilobyte for each bucket, even if it then outgrows the cache.
std::size_t tile_for(item_layout const& layout, std::size_t buckets) {
  return std::max(layout.cached_count(), buckets * std::clamp<std::size_t>(1024 / layout.size, 16, 64));
}

class sample_sort {
 public:
  sample_sort(item_layout const& layout, std::byte const* items, std::size_t count, std::size_t threads)
      : layout_(layout),
        items_(items),
        count_(count),
        threads_(threads),
        bounds_(layout, items, count,
                std::max(buckets_for(layout, count), std::min(4 * threads, most_buckets))),
        buckets_(bounds_.buckets()),
        tile_(std::min(tile_for(layout, buckets_), core::divide_up(count, 2 * threads))),
        tiles_(core::divide_up(count, tile_)),
        spare_(count * layout.size),
        run_starts_(tiles_ * (buckets_ + 1)) {}

  void sort_into(std::byte* to) {
    core::host_buffer<std::uint16_t> const homes(threads_ * tile_);
    core::run_tasks(threads_, tiles_,
                    [&](std::size_t thread, std::size_t tile) { split(tile, &homes[thread * tile_]); });
    std::vector<piece> const pieces = cut_output(find_starts());
    std::size_t largest = 0;
    for (piece const& each : pieces)
      largest = std::max(largest, bounds_.is_equality_bucket(each.bucket) ? 0 : each.count);
    bool const is_bare = are_bare_keys(layout_, to);
    // In whole steps, so that the next call is likely to ask for no more. Larger ones would make the C
    // library return the heap to the system after each small sort.
    bucket_sorters const sorters(layout_, is_bare ? 0 : core::round_up(largest, bucket_sorter::best_count),
                                 threads_);
    core::run_tasks(threads_, pieces.size(), [&](std::size_t thread, std::size_t task) {
      piece const& own = pieces[task];
      std::byte* const place = to + own.start * layout_.size;
      if (bounds_.is_equality_bucket(own.bucket)) return collect(own, place);
      collect(own, is_bare ? place : sorters[thread].buffer());
      is_bare ? sort_bare_keys(layout_, place, place, own.count)
              : sorters[thread].sort_bucket(place, own.count);
    });
  }

 private:
  /// One thread's stretch of the output: a bucket's runs in some of the tiles.
  struct piece {
    std::size_t bucket;
    std::size_t first_tile;
    std::size_t end_tile;
    std::size_t start;
    std::size_t count;
  };

  [[nodiscard]] std::uint32_t* runs_of(std::size_t tile) const { return &run_starts_[tile * (buckets_ + 1)]; }
  [[nodiscard]] std::size_t run_length(std::size_t tile, std::size_t bucket) const {
    return runs_of(tile)[bucket + 1] - runs_of(tile)[bucket];
  }

  /// Of each bucket in the output, and then the end.
  [[nodiscard]] std::vector<std::size_t> find_starts() const {
    std::vector<std::size_t> starts(buckets_ + 1);
    core::parallel_for(
        buckets_ + 1,
        [&](std::size_t begin, std::size_t end) {
          for (std::size_t tile = 0; tile < tiles_; ++tile) {
            for (std::size_t bucket = begin; bucket < end; ++bucket) starts[bucket] += runs_of(tile)[bucket];
          }
        },
        core::divide_up(std::size_t{1} << 15U, tiles_));
    return starts;
  }

  /// Only an equality bucket may be so large that threads must share it.
  [[nodiscard]] std::vector<piece> cut_output(std::vector<std::size_t> const& starts) const {
    std::size_t const fair = core::divide_up(count_, 4 * threads_);
    std::vector<piece> pieces;
    pieces.reserve(buckets_ + 4 * threads_);
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket) {
      piece rest{bucket, 0, tiles_, starts[bucket], starts[bucket + 1] - starts[bucket]};
      while (rest.count > fair && bounds_.is_equality_bucket(bucket)) {
        piece part{bucket, rest.first_tile, rest.first_tile, rest.start, 0};
        while (part.count < fair) part.count += run_length(part.end_tile++, bucket);
        pieces.push_back(part);
        rest = {bucket, part.end_tile, tiles_, part.start + part.count, rest.count - part.count};
      }
      if (rest.count > 0) pieces.push_back(rest);
    }
    return pieces;
  }

  void split(std::size_t tile, std::uint16_t* homes) const {
    std::size_t const size = layout_.size;
    std::size_t const count = std::min(tile_, count_ - tile * tile_);
    std::byte const* const from = items_ + tile * tile_ * size;
    std::uint32_t* const ends = runs_of(tile);
    std::fill_n(ends, buckets_ + 1, 0);
    bounds_.classify(from, count, homes, ends);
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

  void collect(piece const& part, std::byte* to) const {
    std::size_t const bucket = part.bucket;
    auto const run = [&](std::size_t tile) {
      return &spare_[(tile * tile_ + runs_of(tile)[bucket]) * layout_.size];
    };
    auto const bytes = [&](std::size_t tile) { return run_length(tile, bucket) * layout_.size; };
    // Runs are too short for the hardware to see them coming.
    constexpr std::size_t lookahead = 8;
    for (std::size_t tile = part.first_tile; tile < part.end_tile; ++tile) {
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
  splitters bounds_;
  std::size_t buckets_;
  std::size_t tile_;
  std::size_t tiles_;
  core::host_buffer<std::byte> spare_;
  core::host_buffer<std::uint32_t> run_starts_;  // by tile and bucket
};

/// Its frame must not lie under the recursion of a long sort.
[[gnu::noinline]] void sort_on_stack(item_layout const& layout, std::byte const* from, std::byte* to,
                                     std::size_t count) {
  alignas(64) std::byte memory[most_stack_bytes];
  bucket_sorter(layout, count, memory).sort(from, to, count);
}

}  // namespace

bool is_in_order(item_layout const& layout, std::byte const* items, std::size_t count) {
  constexpr std::size_t step = 256;
  auto const rises = [&](std::size_t first, std::size_t pairs) {
    std::uint64_t codes[step + 1];
    layout.read_codes(items + first * layout.size, pairs + 1, codes);
    return std::is_sorted(codes, codes + pairs + 1);
  };
  // Most input shows its disorder at once, which spares the threads a meeting.
  if (!rises(0, std::min<std::size_t>(count - 1, 32))) return false;
  std::atomic<bool> in_order{true};
  core::parallel_for(count - 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end && in_order; first += step) {
      if (!rises(first, std::min(step, end - first))) in_order = false;
    }
  });
  return in_order;
}

void sort_items(item_layout const& layout, std::byte const* from, std::byte* to, std::size_t count) {
  std::size_t const threads = count < fewest_for_threads ? 1 : core::threads_for(count, 2048);
  bool const is_bare = are_bare_keys(layout, to);
  if (count >= fewest_for_order_check && is_in_order(layout, from, count)) {
    if (from != to) core::parallel_copy(to, from, count * layout.size);
  } else if (is_bare && count > bucket_sorter::most_for_counting && threads < fewest_threads_for_bare_keys) {
    sort_bare_keys(layout, from, to, count);
  } else if (bucket_sorter::bytes_for(layout, count) <= most_stack_bytes) {
    sort_on_stack(layout, from, to, count);
  } else if (threads == 1 && count <= most_unsplit * layout.cached_count()) {
    bucket_sorters(layout, count, 1)[0].sort(from, to, count);
  } else {
    sample_sort(layout, from, count, threads).sort_into(to);
  }
}

bool sort_item_segments(item_layout const& layout, std::byte* items, core::segment_table const& table) {
  segment_schedule const schedule(table, 4 * most_unsplit * layout.cached_count());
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
