#pragma once

#include <cstddef>
#include <cstdint>

#include "core/groups.hpp"
#include "gpu/primitives/runs.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// How far a reduction by key has come. It starts as zeros.
struct group_progress {
  run_counts groups;      // hash aggregation counts only those found
  std::uint64_t to_sort;  // all the records, if the hash table overflowed
  segment_verdict verdict;
};

/// A query's arrays in device memory.
struct group_arrays {
  core::column keys;
  core::column values;
  core::column group_keys;
  core::column output;
  group_progress* progress;
};

/// Writes the outputs and `groups.found` if there are at most `capacity` groups. Otherwise sets `to_sort`,
/// and leaves `groups.found` above `capacity`.
void hash_aggregate(job& work, core::group_query const& query, group_arrays const& arrays, unsigned capacity);

}  // namespace muster::gpu_backend
