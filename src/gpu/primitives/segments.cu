#include "gpu/primitives/segments.hpp"

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "gpu/runtime/thrust.cuh"

namespace muster::gpu_backend {
namespace {

struct check_offset {
  device_segments segments;

  __device__ void operator()(std::size_t index) const {
    if (!segments.table.is_sound(index))
      segments.findings.raise(segments.verdict->bad_offsets, core::finding::bad_offsets);
  }
};

}  // namespace

device_segments check_segments(job& work, core::segment_list const& list) {
  device_segments segments{list.table, nullptr, work.findings()};
  if (list.offsets.size() > 0) segments.table.offsets = work.input(list.offsets).data();
  segments.verdict = zeroed_scratch<segment_verdict>(work, 1);
  if (list.offsets.size() == 0) return segments;
  call_thrust(work, "thrust::for_each_n", 0, [&](auto how) {
    thrust::for_each_n(how, thrust::counting_iterator<std::size_t>(0), list.offsets.size(),
                       check_offset{segments});
  });
  return segments;
}

}  // namespace muster::gpu_backend
