#pragma once

#include <cstddef>

#include "core/data.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

struct record_move {
  std::byte const* from;
  std::byte* to;
  core::live_count count;
  std::size_t size;
};

/// `to[i]` becomes `from[order[i]]`. The arrays are apart.
template <class Index>
void gather(job const& work, record_move const& records, Index const* order);

/// The same within one array, with `cycle_scratch_bytes` of scratch.
template <class Index>
void permute_in_cycles(job const& work, record_move const& records, Index const* order, std::byte* scratch);
std::size_t cycle_scratch_bytes(record_move const& records);

}  // namespace muster::gpu_backend
