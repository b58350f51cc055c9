#include "gpu/segmented/segmented.hpp"

#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;

/// Neighbouring cells take the same first steps, so the searches read little more than the ends of their
/// segments.
__global__ void __launch_bounds__(threads)
    search_cells(previous_kernel const previous, __grid_constant__ core::cell_search const search,
                 core::live_count const count, core::table const offsets) {
  previous.await();
  for (std::size_t cell = grid_thread(); cell < offsets.size(); cell += grid_threads())
    core::set_index(offsets.columns[0], cell, search.start_of(cell, count.get()));
}

}  // namespace

void aggregate_segments(job& work, device_segments const& segments, core::aggregation const& wanted,
                        core::column values, core::column output) {
  if (segments.table.count.capacity == 0) return;
  core::scalar const type = wanted.value.key.type;
  if (core::common_alignment(values.first, values.stride) < core::size_of(type)) {
    core::column const aligned = work.scratch_column(segments.table.limit, values.width);
    copy_column(work, values, {segments.table.limit}, aligned);
    values = aligned;
  }
  if (wanted.what == core::aggregate::sum) return sum_segments(work, segments, type, values, output);
  search_segments(work, segments, wanted, values, output);
}

core::segment_outcome reduce_segments(detail::call const& call, core::segment_list const& list,
                                      core::aggregation const& wanted) {
  return run_on_segments(call, list, [&](job& work, device_segments const& segments) {
    work.avoid_allocation_nodes();
    core::column const values = work.column(wanted.value);
    aggregate_segments(work, segments, wanted, values, work.input_and_output(wanted.output).columns[0]);
  });
}

void find_offsets(detail::call const& call, core::bound_key const& key, core::array const& offsets) {
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    core::cell_search const search(key, work.column(key));
    launch(work, search_cells, {sweeping_blocks(work, core::divide_up(offsets.size(), threads)), threads},
           search, key.source.count, work.output(offsets));
  });
}

}  // namespace muster::gpu_backend
