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

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/key_words.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/sample/plan.hpp"

namespace muster::gpu_backend {

/// The records that a sort moves, in dense columns, of which the first holds the key. A column of `to` is
/// null if its values are no longer needed. The count is that of `from`.
struct items {
  core::table from;
  core::table to;
  core::key_word key;

  [[nodiscard]] MUSTER_PORTABLE unsigned item_size() const {
    return static_cast<unsigned>(from.record_size());
  }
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

/// Where segments too long for one block are listed: apart if they need more than one level.
struct longer_segments {
  given_segments lists[2];
  unsigned most_for_one_level = 0;
};

struct segment {
  unsigned begin;
  unsigned count;
  unsigned shift;
  unsigned first_run;
  unsigned run_count;
  unsigned first_bucket;
  unsigned bucket_count;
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
  unsigned most_samples;
  unsigned capacity;
  unsigned segment_total;
  unsigned bucket_total;
  unsigned most_blocks;      // of a kernel that loops over its tasks
  unsigned finishing_items;  // for each thread
  unsigned lookahead;        // how many buckets ahead a finishing block prefetches

  segment* segments;
  tile_task* tiles;
  run* runs;
  void* splitter_codes;  // each bucket's upper end
  unsigned* splitter_positions;
  bucket_source* merged;  // what the last level's buckets are merged into, or null
  unsigned* merged_count;
  unsigned earlier_sizes[levels_plan::most_levels - 1];  // the bucket sizes of the levels before, then zeros

  [[nodiscard]] std::size_t blocks_for(std::size_t tasks) const {
    return std::min<std::size_t>(tasks, most_blocks);
  }

  // The totals are for the capacity. These are what the items in use need.
  [[nodiscard]] MUSTER_PORTABLE unsigned segments_in_use() const { return in_use(segment_total, 0); }
  [[nodiscard]] MUSTER_PORTABLE unsigned tiles_in_use() const {
    return in_use(tables.tile_total, tables.tile);
  }
  [[nodiscard]] MUSTER_PORTABLE unsigned buckets_to_finish() const {
    return merged != nullptr && count.get() != 0 ? *merged_count : in_use(bucket_total, bucket_size);
  }

 private:
  /// One for each segment, and unless `size` is zero, one for each `size` items.
  [[nodiscard]] MUSTER_PORTABLE unsigned in_use(unsigned total, unsigned size) const {
    auto const live = static_cast<unsigned>(count.get());
    if (live == 0) return 0;
    if (live == count.capacity && given.total == nullptr) return total;
    total = (given.total != nullptr ? given.total->segments : 1) + (size != 0 ? live / size : 0);
    for (unsigned const earlier : earlier_sizes) total += earlier != 0 ? live / earlier : 0;
    return total;
  }
};

void choose_splitters(job const& work, items const& data, level const& step);
void partition_tiles(job const& work, items const& data, level const& step);
void merge_buckets(job const& work, level const& last);
void finish_buckets(job const& work, items const& data, level const& last, std::size_t buckets);

}  // namespace muster::gpu_backend
