#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"
#include "gpu/sort/split/level.hpp"

namespace muster::gpu_backend {

/// The scratch that `split_sort` needs for `count` items, or for fewer.
std::size_t split_scratch_bytes(device_limits const& device, items const& data, std::size_t count);

/// Sorts each strip from `from` to `to`, which are one array or apart. A null `keyed.to` means that the keys
/// are not wanted afterwards, and that `keyed.from` may be overwritten. `scratch` is aligned to 256 bytes.
void split_sort(job const& work, items data, core::live_count count, std::byte* scratch);

}  // namespace muster::gpu_backend
