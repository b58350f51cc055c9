#pragma once

#include <cstddef>

#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

struct record_move {
  std::byte const* from;
  std::byte* to;
  std::size_t count;
  std::size_t size;
};

/// `to[i]` becomes `from[order[i]]`, unless `veto` points to a value above zero by then. The arrays are
/// apart.
template <class Index>
void gather(job const& work, record_move const& records, Index const* order, unsigned const* veto = nullptr);

}  // namespace muster::gpu_backend
