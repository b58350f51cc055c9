#pragma once

#include <cstdint>

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

struct run_counts {
  std::uint64_t found;   // unchanged if there are no keys
  std::uint64_t listed;  // all of them, or none if they are too many
};

/// Finds the runs of equal `keys`, a table of one column. If `first_keys` has the capacity, it takes each
/// run's key, and `offsets` takes each run's start and then the end.
void find_runs(job& work, detail::key const& key, core::table const& keys, core::table const& first_keys,
               std::uint64_t* offsets, run_counts* counts);

}  // namespace muster::gpu_backend
