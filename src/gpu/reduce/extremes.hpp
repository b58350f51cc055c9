#pragma once

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// Writes the index of the first record in the sort order of a scalar key.
void find_lowest(job& work, core::bound_key const& key, core::column values, core::column chosen);

}  // namespace muster::gpu_backend
