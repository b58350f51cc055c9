// Moving records. An `order` is a dense column of 32-bit or 64-bit indices.
#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// Copies `count` values between columns of any strides.
void copy_column(job const& work, core::column from, core::live_count count, core::column to);

/// Each record `i` of `to` becomes record `order[i]` of `from`. Their columns are dense, and apart.
void gather(job const& work, core::table const& from, core::column order, core::table const& to);

/// The same within one array of structs, with `cycle_scratch_bytes` of scratch.
void permute_in_cycles(job const& work, core::table const& records, core::column order, std::byte* scratch);
std::size_t cycle_scratch_bytes(core::table const& records);

}  // namespace muster::gpu_backend
