// Reduces by key: in a table where that suits and has room, and otherwise by sorting (key, value) pairs and
// reducing each run of equal keys as a segment. The GPU decides which: the sort is always queued, and finds
// that it has no records.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>

#include <cub/device/device_select.cuh>

#include "gpu/backend.hpp"
#include "gpu/group/tally.hpp"
#include "gpu/reduce/sweep.cuh"
#include "gpu/sort/move.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;

struct run_list {
  core::run_finder finder;
  core::live_count count;
  std::uint64_t* offsets;
  std::size_t room;
};

/// The start of each run, and the end of the last.
struct is_boundary {
  run_list runs;

  __device__ bool operator()(std::uint64_t index) const {
    std::size_t const count = runs.count.get();
    return index < count ? runs.finder.starts_run(index) : index == count && count > 0;
  }
};

struct keep_if_room {
  std::uint64_t* offsets;
  std::size_t room;

  __device__ void operator()(std::ptrdiff_t number, std::uint64_t index) const {
    if (static_cast<std::size_t>(number) <= room) offsets[number] = index;
  }
};

/// Copies each run's first key, and writes its length if that is wanted.
__global__ void __launch_bounds__(threads)
    write_groups(run_list const runs, group_arrays const sorted, std::size_t const key_size,
                 core::index_array const counts) {
  await_previous_kernel();
  if (sorted.progress->boundaries == 0) return;
  std::size_t const groups = sorted.progress->boundaries - 1;
  if (grid_thread() == 0) sorted.progress->groups = groups;
  if (groups > runs.room) return;
  if (grid_thread() == 0) sorted.progress->to_reduce = groups;
  for (std::size_t group = grid_thread(); group < groups; group += grid_threads()) {
    copy_record(sorted.group_keys + group * key_size, sorted.keys.at(runs.offsets[group]), key_size);
    if (counts.data != nullptr) counts.set(group, runs.offsets[group + 1] - runs.offsets[group]);
  }
}

__global__ void __launch_bounds__(reduce_threads)
    publish_groups(group_progress const* progress, std::size_t const records, std::size_t const room,
                   result_sink const sink) {
  await_previous_kernel();
  publish(core::group_result(records, room, progress->verdict.overflow != 0, progress->groups), sink);
}

void reduce_sorted(job& work, core::group_query const& query, group_arrays arrays, core::live_count count) {
  core::pair_layout const layout(query);
  std::byte* const pairs = work.scratch<std::byte>(count.capacity * layout.size);
  std::byte const* unsorted = pairs;
  if (layout.is_record) {
    unsorted = arrays.keys.first - layout.key_offset;
  } else {
    copy_column(work, arrays.keys, layout.key_size, count, pairs, layout.size);
    if (layout.value_size > 0)
      copy_column(work, arrays.values, layout.value_size, count, pairs + layout.value_offset, layout.size);
  }
  work.briefly([&] {
    sort_on_device(work, {{unsorted, pairs, count, layout.size}},
                   {core::as_member(query.key, {}, layout.key_offset)},
                   {{unsorted + layout.key_offset, layout.size}});
  });
  arrays.keys = {pairs + layout.key_offset, layout.size};

  std::size_t const room = query.group_keys.count;
  run_list const runs{{query.key.key, arrays.keys}, count, work.scratch<std::uint64_t>(room + 1), room};
  clear(work, runs.offsets, sizeof *runs.offsets);  // even a list of no segments has one offset
  work.call_cub("cub::DeviceSelect::If", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::If(storage, bytes, thrust::counting_iterator<std::uint64_t>(0),
                                 thrust::make_tabulate_output_iterator(keep_if_room{runs.offsets, room}),
                                 &arrays.progress->boundaries, static_cast<std::int64_t>(count.capacity + 1),
                                 is_boundary{runs}, work.stream());
  });
  bool const counts = query.wanted.what == core::measure::count;
  launch(work, write_groups, {sweeping_blocks(work, room / threads + 1), threads}, runs, arrays,
         layout.key_size, {counts ? arrays.output : nullptr, query.wanted.output.element_size});
  if (counts) return;
  core::segment_table const table{reinterpret_cast<std::byte const*>(runs.offsets),
                                  true,
                                  0,
                                  {room, &arrays.progress->to_reduce, true},
                                  count.capacity};
  measure_segments(work, {table, &arrays.progress->verdict}, query.wanted,
                   {pairs + layout.value_offset, layout.size}, arrays.output);
}

}  // namespace

void reduce_groups(detail::call const& call, core::group_query const& query) {
  std::size_t const count = query.records.count;
  std::size_t const room = query.group_keys.count;
  job::run(call, [&](job& work) {
    core::column const keys = work.column(query.key);
    core::column const values =
        query.wanted.what == core::measure::count ? keys : work.column(query.wanted.value);
    group_arrays const arrays{keys, values, work.input_and_output(query.group_keys),
                              work.input_and_output(query.wanted.output),
                              zeroed_scratch<group_progress>(work, 1)};
    result_sink const sink = work.result(query.destination);
    if (can_tally(query)) {
      work.briefly([&] { tally(work, query, arrays); });
      if (room > most_tallied) reduce_sorted(work, query, arrays, {count, &arrays.progress->to_sort, true});
    } else if (count > 0) {
      reduce_sorted(work, query, arrays, {count});
    }
    launch(work, publish_groups, {1, reduce_threads}, arrays.progress, count, room, sink);
  });
}

}  // namespace muster::gpu_backend
