#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// `each` for every whole row of `length` among `records`, wherever their count lies.
core::live_count count_by_rows(job& work, core::live_count records, std::size_t length, std::size_t each);

}  // namespace muster::gpu_backend
