#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/sample/level.hpp"

namespace muster::gpu_backend {

/// The scratch that `sample_sort` needs for `count` items. With no `segments` it also serves fewer.
std::size_t sample_sort_bytes(device_limits const& device, items const& data, std::size_t count,
                              device_segments const* segments);

/// Sorts each strip from `from` to `to`, which are one array or apart, and one array if there are `segments`.
/// A null `keyed.to` means that the keys are not wanted afterwards, and that `keyed.from` may be overwritten.
/// With no segments and a count of zero `scratch` is not touched, so it may be
/// memory that is then still in use. If the count `may_be_few` of its capacity, the grids are kept small.
void sample_sort(job const& work, items const& data, core::live_count count, device_segments const* segments,
                 bool may_be_few, scratch_arena scratch);

/// Sorts the segments of up to `capacity` items in place, and adds the others to `longer`.
void sort_short_segments(job const& work, items const& data, device_segments const& segments,
                         unsigned capacity, longer_segments const& longer);

}  // namespace muster::gpu_backend
