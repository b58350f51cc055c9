// Reduces by key: by hash aggregation where the groups fit in its table, and otherwise by sorting (key,
// value) pairs and reducing each run of equal keys as a segment. If the outputs hold more groups than the
// table, only the GPU knows whether they fit. The sort is then queued as well, with a count that is zero if
// they do.
#include "gpu/backend.hpp"
#include "gpu/block/publish.cuh"
#include "gpu/group/hash_aggregate.hpp"
#include "gpu/group/plan.hpp"
#include "gpu/primitives/gather.hpp"
#include "gpu/segmented/segmented.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

__global__ void __launch_bounds__(reduce_threads)
    write_lengths(previous_kernel const previous, std::uint64_t const* offsets, core::live_count const groups,
                  core::column const counts) {
  previous.await();
  for (std::size_t group = grid_thread(); group < groups.get(); group += grid_threads())
    core::set_index(counts, group, offsets[group + 1] - offsets[group]);
}

__global__ void __launch_bounds__(reduce_threads)
    publish_groups(previous_kernel const previous, group_progress const* progress, std::size_t const records,
                   std::size_t const capacity, result_sink const sink) {
  previous.await();
  publish(core::group_result(records, capacity, progress->verdict.overflow != 0, progress->groups.found),
          sink);
}

void reduce_sorted(job& work, core::group_query const& query, group_arrays const& arrays,
                   core::live_count count) {
  core::pair_layout const layout(query);
  core::column const pairs = work.scratch_column(count.capacity, layout.size);
  core::column unsorted = pairs;
  if (layout.is_record) {
    unsorted.first = arrays.keys.first - layout.key_offset;
  } else {
    // Sorts move padding too, so it is filled.
    auto const* const zeros = zeroed_scratch<std::byte>(work, 8);
    auto const pack = [&](core::column from, std::size_t size, std::size_t begin, std::size_t end) {
      std::size_t const padding = end - begin - size;
      copy_column(work, from.member(0, size), count, pairs.member(begin, size));
      copy_column(work, {zeros, padding, 0}, count, pairs.member(begin + size, padding));
    };
    pack(arrays.keys, layout.key_size, 0, layout.value_offset);
    pack(arrays.values, layout.value_size, layout.value_offset, layout.size);
  }
  work.briefly([&] {
    sort_on_device(work, {{count, unsorted}, {count, pairs}},
                   {core::as_member(query.key, {count, pairs}, layout.key_offset)},
                   {layout.keys_in(unsorted)});
  });

  std::size_t const capacity = query.group_keys.size();
  auto* const offsets = work.scratch<std::uint64_t>(capacity + 1);
  find_runs(work, query.key.key, {count, layout.keys_in(pairs)}, {{capacity}, arrays.group_keys}, offsets,
            &arrays.progress->groups);

  core::live_count const groups{capacity, &arrays.progress->groups.listed, true};
  if (query.wanted.what == core::aggregate::count) {
    std::size_t const blocks =
        std::min<std::size_t>(capacity / reduce_threads + 1, work.tuned().launch.few_blocks);
    return launch(work, write_lengths, {blocks, reduce_threads}, offsets, groups, arrays.output);
  }
  core::segment_table const table{reinterpret_cast<std::byte const*>(offsets), true, 0, groups,
                                  count.capacity};
  aggregate_segments(work, {table, &arrays.progress->verdict}, query.wanted, layout.values_in(pairs),
                     arrays.output);
}

}  // namespace

void reduce_groups(detail::call const& call, core::group_query const& query) {
  std::size_t const count = query.records.size();
  std::size_t const capacity = query.group_keys.size();
  job::run(call, [&](job& work) {
    core::column const keys = work.column(query.key);
    core::column const values =
        query.wanted.what == core::aggregate::count ? keys : work.column(query.wanted.value);
    group_arrays const arrays{keys, values, work.input_and_output(query.group_keys).columns[0],
                              work.input_and_output(query.wanted.output).columns[0],
                              zeroed_scratch<group_progress>(work, 1)};
    result_sink const sink = work.result(query.destination);
    group_plan const plan = plan_groups(query, work.tuned());
    core::live_count unsorted{count};
    if (plan.table_capacity > 0) {
      work.briefly([&] { hash_aggregate(work, query, arrays, plan.table_capacity); });
      unsorted = {count, &arrays.progress->to_sort, true};
    }
    if (plan.sorts) reduce_sorted(work, query, arrays, unsorted);
    launch(work, publish_groups, {1, reduce_threads}, arrays.progress, count, capacity, sink);
  });
}

}  // namespace muster::gpu_backend
