#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// Copies `size` bytes of each of `count` elements of a column to places `stride` apart.
void copy_column(job const& work, core::column from, std::size_t size, core::live_count count, std::byte* to,
                 std::size_t stride);

}  // namespace muster::gpu_backend
