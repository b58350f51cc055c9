// Segments on the GPU. Their offsets are checked there first, and if they are bad every later kernel does
// nothing.
#pragma once

#include <cstddef>

#include "core/segments.hpp"
#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// What kernels find out, each as a flag.
struct segment_verdict {
  unsigned bad_offsets;
  unsigned overflow;
  unsigned uncertain;  // of a float sum that must be taken again
};

struct device_segments {
  core::segment_table table;
  segment_verdict* verdict;
  finding_sink findings{};
};

device_segments check_segments(job& work, core::segment_list const& list);

/// Runs `steps(job, segments)`.
template <class Steps>
core::segment_outcome run_on_segments(detail::call const& call, core::segment_list const& list, Steps steps) {
  segment_verdict verdict{};
  job::run(call, [&](job& work) {
    device_segments const segments = check_segments(work, list);
    steps(work, segments);
    if (work.waits()) work.read_back(verdict, segments.verdict);
  });
  if (verdict.bad_offsets != 0) return core::segment_outcome::bad_offsets;
  return verdict.overflow != 0 ? core::segment_outcome::overflow : core::segment_outcome::done;
}

}  // namespace muster::gpu_backend
