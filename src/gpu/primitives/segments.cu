#include "gpu/primitives/segments.hpp"

#include "gpu/block/grid_move.cuh"

namespace muster::gpu_backend {
namespace {

__global__ void __launch_bounds__(grid_move_threads)
    check_offsets(previous_kernel const previous, device_segments const segments) {
  previous.await();
  grid_move(
      segments.table.count.capacity + 1, [&](std::size_t i) { return segments.table.is_sound(i); },
      [&](std::size_t /*index*/, bool is_sound) {
        if (!is_sound) segments.findings.raise(segments.verdict->bad_offsets, core::finding::bad_offsets);
      });
}

}  // namespace

device_segments check_segments(job& work, core::segment_list const& list) {
  device_segments segments{list.table, nullptr, work.findings()};
  if (list.offsets.size() > 0) segments.table.offsets = work.input(list.offsets).data();
  segments.verdict = zeroed_scratch<segment_verdict>(work, 1);
  if (list.offsets.size() > 0) launch(work, check_offsets, sweep_of(work, list.offsets.size()), segments);
  return segments;
}

}  // namespace muster::gpu_backend
