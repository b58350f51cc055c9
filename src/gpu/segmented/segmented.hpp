#pragma once

#include <cstddef>

#include "core/aggregates.hpp"
#include "gpu/primitives/segments.hpp"

namespace muster::gpu_backend {

/// Writes `wanted` of each segment of `values` to `output`.
void aggregate_segments(job& work, device_segments const& segments, core::aggregation const& wanted,
                        core::column values, core::column output);

// The two halves of that, for values that are aligned.
void sum_segments(job& work, device_segments const& segments, core::scalar type, core::column values,
                  core::column output);
void search_segments(job& work, device_segments const& segments, core::aggregation const& wanted,
                     core::column values, core::column output);

}  // namespace muster::gpu_backend
