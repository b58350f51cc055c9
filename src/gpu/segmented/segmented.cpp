#include "gpu/segmented/segmented.hpp"

#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/primitives/gather.hpp"

namespace muster::gpu_backend {

void aggregate_segments(job& work, device_segments const& segments, core::aggregation const& wanted,
                        core::table const& input, core::column output) {
  if (segments.table.count.capacity == 0) return;
  core::column values = input.columns[0];
  core::scalar const type = wanted.value.key.type;
  if (core::common_alignment(values.first, values.stride) < core::size_of(type)) {
    core::column const aligned = work.scratch_column(segments.table.limit, values.width);
    copy_column(work, values, input.count.at_most(segments.table.limit), aligned);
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
    aggregate_segments(work, segments, wanted, {list.records, values},
                       work.input_and_output(wanted.output).columns[0]);
  });
}

}  // namespace muster::gpu_backend
