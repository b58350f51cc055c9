// The tuned values that plans read. Those that several kernels are compiled with are in `shapes.hpp`, and a
// single kernel's are beside it. A default was measured on an H100 and depends little on the device; a field
// with none is set by `generic_tuning`.
#pragma once

#include <algorithm>
#include <cstddef>

#include <muster/detail/config.hpp>

#include "gpu/tuning/shapes.hpp"

namespace muster::gpu_backend {

struct device_properties {
  int compute_capability = 0;  // as 90 for 9.0
  unsigned multiprocessors = 0;
  std::size_t shared_bytes = 0;  // the most that one block can have
  std::size_t l2_bytes = 0;
};

struct launch_tuning {
  /// The most blocks of a grid-stride kernel: enough to balance the load, but few enough that little time
  /// goes to starting them if the count turns out to be small.
  unsigned most_blocks;
  /// The same for kernels that stop early or end in atomics on one table.
  unsigned few_blocks;
  /// A multiprocessor that never empties keeps its split of shared memory and L1 cache. So a kernel with this
  /// many blocks and no dynamic shared memory does not overlap the one before it, and gets the whole cache.
  unsigned exclusive_from;
};

struct sort_tuning {
  /// What one multiprocessor moves in the time that a second launch takes.
  std::size_t one_block_bytes = std::size_t{128} << 10U;
  /// Below this count, checking whether the keys are in order costs more than it could save.
  std::size_t order_check_from;
  /// Below this count a radix sort's launches outweigh the passes that it saves.
  std::size_t radix_from;
  /// The radix passes that take less time than the sample sort. Narrow items and tags afford one more.
  int radix_passes = 2;
  /// Up to this size an item is narrow: sorting it is bound by instructions rather than by memory.
  std::size_t narrow_item = 8;
  /// Wider items are better sorted by their tags, and moved once.
  std::size_t widest_moved_item = 40;
  /// More records are sorted in pieces, and merged. A multiple of 16.
  std::size_t longest_piece = most_for_32_bits;
};

struct sample_sort_tuning {
  /// Up to this count tiles are small, so that every multiprocessor has several.
  std::size_t small_tiles_up_to;
  /// Above this count there are so many buckets that the runs of wide items would be short, so tiles double.
  std::size_t double_tiles_above = std::size_t{1} << 24U;
  /// Above this count a thread finishes 16 narrow items rather than 8, which takes fewer instructions.
  std::size_t long_threads_above;

  /// A last bucket's mean size, as a share of a block's capacity. With `overflow_margin`, about one bucket in
  /// ten million overflows.
  double bucket_fill = 0.35;
  /// The least mean size: a block takes no less time for fewer items.
  double smallest_bucket = 384;
  /// The last level takes a sample for every (sqrt(capacity) - sqrt(mean size))^2 / this items. Samples in a
  /// bucket are Poisson, so their square root has a deviation of 1/2, and an overflow is 2 sqrt(this) = 5.4
  /// deviations away.
  double overflow_margin = 7.3;
  /// Samples for each bucket: at the last level at least, and at the others.
  unsigned last_oversampling = 6;
  unsigned oversampling = 16;
  /// A sample may be cut by this factor, if a quicker block shape then sorts it.
  double sample_slack = 1.125;

  /// The share of the full fan-out that later levels aim at, since their segments come out uneven.
  double later_fan_out = 0.8;
  /// The first level splits this much more finely than the others, since its one segment has a known size.
  double first_level_bias = 1.15;
  /// Two levels serve this much beyond their reach: a few overfull buckets cost less than a third level.
  double two_level_stretch = 1.15;

  /// Neighbouring buckets are merged if the items would fill this many blocks, which repays the launch.
  std::size_t merge_from_blocks;
  /// How full merged buckets come out.
  double merged_fill = 0.8;
  /// How many buckets ahead a finishing block prefetches. What is under way must stay in the L2 cache.
  unsigned prefetch_distance;
  /// The most blocks of a grid whose count is on the device, since idle blocks take time to start.
  unsigned most_blocks_if_counted;
  /// The blocks for short segments: a few waves even out their speeds, but each ends on a half-empty tile.
  unsigned short_segment_blocks;
  /// A cap on the items that a block finishes at once, and a multiple of 16. Lowering it overfills buckets.
  unsigned most_capacity = 1U << 20U;
};

struct reduce_tuning {
  /// One block reads this much in the time that a grid takes to combine its partials.
  std::size_t one_block_bytes = std::size_t{192} << 10U;
  /// The least that is worth a block of its own.
  std::size_t bytes_per_block = std::size_t{32} << 10U;
};

struct segmented_tuning {
  /// The least share of the merge path that is worth a warp's search for its start.
  std::size_t cost_per_warp = 512;
};

struct top_k_tuning {
  /// A sampled threshold misses with a chance of e to the minus this.
  double safety = 21;
  /// A sample is the best of several draws, but of so few that one in this many samples is among the top k.
  std::size_t samples_per_hit = 20;
  /// Each further draw takes this many more elements to repay its random reads.
  std::size_t elements_per_draw = std::size_t{1} << 18U;
  /// A block scans about this many elements in the time of a filter's launches.
  std::size_t elements_per_filter = std::size_t{1} << 17U;
  /// With this many rows, a warp for each fills the GPU.
  std::size_t rows_for_warps;
  /// Rows up to this length take a warp in any number, since it reads them in one step.
  std::size_t longest_for_warp = 256;
  /// Shorter rows are sorted, several to a block.
  std::size_t shortest_for_block = 1024;
  /// A shortlist holds this many times k, but at least `least_shortlist`. A short one sorts quickly, and so
  /// tightens the threshold soon.
  std::size_t shortlist_factor = 8;
  std::size_t least_shortlist = 1024;
  /// Up to this size, candidates that hold their keys are cheaper to sort than to gather afterwards.
  std::size_t widest_sorted_record = 16;
};

struct group_tuning {
  /// Beyond this many groups sorting is faster than a hash table. The documented bounds on scratch name it,
  /// so it is the same on every GPU.
  std::size_t most_hashed = std::size_t{1} << 17U;
  /// Fewer records for each possible group do not repay clearing the table.
  std::size_t records_per_group = 16;
  /// The most shared memory for a block's own table. The rest serves better as L1 cache.
  std::size_t cache_bytes = std::size_t{160} << 10U;
};

struct tuning {
  unsigned multiprocessors;
  std::size_t shared_bytes;
  launch_tuning launch;
  sort_tuning sort;
  sample_sort_tuning sample_sort;
  reduce_tuning reduce;
  segmented_tuning segmented;
  top_k_tuning top_k;
  group_tuning group;
};

/// For any GPU. A launch costs about the same everywhere, so the count that repays one grows with the GPU.
constexpr tuning generic_tuning(device_properties const& device) {
  unsigned const multiprocessors = device.multiprocessors;
  tuning tuned{};
  tuned.multiprocessors = multiprocessors;
  tuned.shared_bytes = device.shared_bytes;

  tuned.launch.most_blocks = 256 * multiprocessors;
  tuned.launch.few_blocks = 3 * multiprocessors;
  tuned.launch.exclusive_from = 16 * multiprocessors;

  tuned.sort.order_check_from = std::size_t{3000} * multiprocessors;
  tuned.sort.radix_from = std::size_t{7500} * multiprocessors;

  sample_sort_tuning& sample = tuned.sample_sort;
  sample.small_tiles_up_to = std::size_t{8192} * multiprocessors;
  sample.long_threads_above = std::size_t{23'000} * multiprocessors;
  sample.merge_from_blocks = std::size_t{6} * multiprocessors;
  sample.prefetch_distance =
      std::min(multiprocessors * 3 / 4, static_cast<unsigned>(device.l2_bytes / device.shared_bytes / 2));
  sample.most_blocks_if_counted = 24 * multiprocessors;
  sample.short_segment_blocks = 12 * multiprocessors;

  tuned.top_k.rows_for_warps = std::size_t{32} * multiprocessors;
  return tuned;
}

/// For compute capability 9.0: the break-even points as measured on an H100.
constexpr tuning hopper_tuning(device_properties const& device) {
  tuning tuned = generic_tuning(device);
  tuned.sort.order_check_from = 400'000;
  tuned.sort.radix_from = 1'000'000;
  tuned.sample_sort.long_threads_above = 3'000'000;
  return tuned;
}

constexpr tuning tuning_for(device_properties const& device) {
  return device.compute_capability == 90 ? hopper_tuning(device) : generic_tuning(device);
}

using tuner = tuning (*)(device_properties const&);

/// For tests and benchmarks. It replaces `tuning_for` in each context that the library has not yet used.
MUSTER_API void use_tuner(tuner replacement);

}  // namespace muster::gpu_backend
