// A stable sample sort in which nothing is counted in advance and every store is sequential.
//
// A level splits each segment of the items into buckets, around splitters drawn from a sample of that
// segment. It does so tile by tile: a block reorders its tile by bucket, writes it back in one piece, and
// notes where each bucket's run lies. So a bucket is not contiguous, but is one run in each tile of its
// segment. The next level reads it from there as a segment of its own, and after the last level one block
// sorts it into its final place.
//
// A segment [begin, end) is the s-th of its level. It takes the tile numbers from begin / tile + s to
// end / tile + s, and bucket numbers likewise, so all segments number theirs with no need to agree.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/split/plan.hpp"

namespace muster::gpu_backend {

struct strip {
  std::byte const* from = nullptr;
  std::byte* to = nullptr;  // null if it is no longer needed
  unsigned size = 0;        // of an element; zero if there is no such strip
};

/// An item is an element of `keyed`, which holds its key, and one of `companion`.
struct items {
  strip keyed;
  strip companion;
  core::key_word key;
};

/// A bucket, or several neighbours taken as one: their runs lie side by side in every tile.
struct alignas(16) bucket_source {
  unsigned segment_begin;
  unsigned shift;
  unsigned first_tile : 24;
  unsigned digit : 8;        // its number within the segment
  unsigned tile_count : 24;  // zero if the bucket's number is unused
  unsigned last_digit : 8;
};

/// The caller's own segments. The levels work on them as if they lay end to end, `shift` before their real
/// places.
struct given_segments {
  struct entry {
    unsigned begin;
    unsigned count;
    unsigned shift;
  };
  /// One word, so that one atomic addition claims both a number and a place.
  struct alignas(8) totals {
    unsigned items;
    unsigned segments;
  };

  entry* entries = nullptr;
  totals* total = nullptr;
};

struct segment {
  unsigned begin;
  unsigned count;
  unsigned shift;
  unsigned first_run;
  unsigned run_count;
  unsigned first_bucket;
  unsigned bucket_count;
  unsigned first_sample;
  unsigned samples;
  std::uint32_t seed;
};

struct alignas(16) tile_task {
  unsigned begin;
  unsigned count;
  unsigned position;  // of its first item within the segment
  unsigned first_bucket;
  unsigned bucket_count;
  unsigned first_run;  // the runs that hold its items
  unsigned runs_end;
  unsigned shift;
};

/// A segment's `k`-th tile, less its runs. Tiles break at multiples of their size, so a segment's first and
/// last are short.
MUSTER_PORTABLE tile_task tile_of(segment const& whole, unsigned k, unsigned size) {
  unsigned const grid_line = (whole.begin / size + k) * size;
  unsigned const begin = k == 0 ? whole.begin : grid_line;
  unsigned const left = whole.begin + whole.count - grid_line;
  return {begin,
          (left < size ? left : size) - (begin - grid_line),
          begin - whole.begin,
          whole.first_bucket,
          whole.bucket_count,
          0,
          0,
          whole.shift};
}

struct alignas(8) run {
  unsigned position;  // within its segment
  unsigned address;
};

/// What a level leaves for the next.
struct level_tables {
  unsigned tile = 0;
  unsigned tile_total = 0;
  unsigned* tile_runs = nullptr;
  bucket_source* buckets = nullptr;

  /// Start << 16 | length. A bucket's runs lie side by side, since that is how they are read.
  [[nodiscard]] MUSTER_PORTABLE unsigned& run_in(unsigned tile_number, unsigned digit) const {
    return tile_runs[std::size_t{digit} * tile_total + tile_number];
  }
};

struct level {
  level_tables previous;  // `buckets` is null at the first level
  given_segments given;   // if none, the first level's one segment is the array itself
  level_tables tables;
  core::live_count count;
  unsigned bucket_size;
  unsigned sample_step;
  unsigned capacity;
  segment* segments;
  void* sample_codes;  // null if each block draws its own sample
  tile_task* tiles;
  run* runs;
  void* splitter_codes;  // each bucket's upper end
  unsigned* splitter_positions;
  bucket_source* groups;  // what the last level's buckets are merged into, or null
  unsigned* group_count;
  unsigned earlier_sizes[split_plan::most_levels - 1];  // the bucket sizes of the levels before, then zeros

  /// Grids are sized for the capacity. This is how many segments there are when `live` items are in use.
  [[nodiscard]] MUSTER_PORTABLE unsigned segments_for(unsigned live) const {
    unsigned total = given.total != nullptr ? given.total->segments : 1;
    for (unsigned const size : earlier_sizes) total += size != 0 ? live / size : 0;
    return total;
  }
  [[nodiscard]] MUSTER_PORTABLE bool is_full(unsigned live) const {
    return live == count.capacity && given.total == nullptr;
  }
  [[nodiscard]] MUSTER_PORTABLE bool is_unused(unsigned segment) const {
    auto const live = static_cast<unsigned>(count.get());
    return !is_full(live) && (live == 0 || segment >= segments_for(live));
  }
  /// Whether the `index`-th tile or bucket, of which the level makes one for each `size` items, has nothing
  /// to do.
  [[nodiscard]] MUSTER_PORTABLE bool is_idle(unsigned index, unsigned size) const {
    auto const live = static_cast<unsigned>(count.get());
    return !is_full(live) && (live == 0 || index >= live / size + segments_for(live));
  }
};

void choose_splitters(job const& work, items const& data, level const& step, split_level const& shape);
void partition_tiles(job const& work, items const& data, level const& step);
void merge_buckets(job const& work, level const& last, std::size_t segments);
void finish_buckets(job const& work, items const& data, level const& last, std::size_t buckets);

}  // namespace muster::gpu_backend
