#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/sample/level.hpp"

namespace muster::gpu_backend {

std::size_t sample_sort_bytes(sample_sort_plan const& plan, items const& data, bool has_segments);

/// `from` and `to` are the same or apart, and the same if there are `segments`. If the keys are not wanted
/// afterwards, their column may be overwritten.
/// With no segments and a count of zero `scratch` is not touched, so it may be memory that is then still in
/// use.
void sample_sort(job const& work, sample_sort_plan const& plan, items const& data,
                 device_segments const* segments, scratch_arena scratch);

/// Sorts the segments that fit in a block, in place, and adds the others to `longer`.
void sort_short_segments(job const& work, sample_sort_plan const& plan, items const& data,
                         device_segments const& segments, longer_segments const& longer);

}  // namespace muster::gpu_backend
