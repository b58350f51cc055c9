// Run-length encoding: a compaction of the positions at which the key changes.
#include "gpu/primitives/runs.hpp"

#include "core/groups.hpp"
#include "gpu/block/move.cuh"
#include "gpu/block/readers.cuh"
#include "gpu/primitives/compaction.cuh"

namespace muster::gpu_backend {
namespace {

struct run_list {
  core::run_finder finder;
  core::table keys;
  core::table first_keys;
  std::uint64_t* offsets;
  run_counts* counts;
  mark_set starts;
};

__global__ void __launch_bounds__(reduce_threads, reduce_blocks_per_multiprocessor)
    mark_runs(previous_kernel const previous, __grid_constant__ run_list const runs) {
  previous.await();
  runs.starts.mark_share(blockIdx.x, runs.keys.count.get(),
                         [&](std::size_t begin, unsigned length, auto mark) {
                           runs.finder.with_test([&](auto load, auto starts_run) {
                             stride_over<4>(
                                 length, [&](unsigned i) { return load(begin + i); },
                                 [&](auto const& loaded, unsigned i) {
                                   if (starts_run(loaded, begin + i)) mark(i);
                                 });
                           });
                         });
}

__global__ void __launch_bounds__(reduce_threads)
    count_runs(previous_kernel const previous, __grid_constant__ run_list const runs) {
  previous.await();
  std::size_t const found = runs.starts.find_starts();
  if (threadIdx.x > 0) return;
  if (found > 0) runs.counts->found = found;
  runs.counts->listed = found <= runs.first_keys.size() ? found : 0;
  runs.offsets[runs.counts->listed] = runs.keys.count.get();
}

__global__ void __launch_bounds__(reduce_threads)
    list_runs(previous_kernel const previous, __grid_constant__ run_list const runs) {
  previous.await();
  if (runs.counts->listed == 0) return;
  runs.starts.for_each_mark([&](std::size_t run, std::size_t start) {
    runs.offsets[run] = start;
    copy_record(runs.first_keys.columns[0].at(run), runs.keys.columns[0].at(start),
                runs.keys.columns[0].width);
  });
}

}  // namespace

void find_runs(job& work, detail::key const& key, core::table const& keys, core::table const& first_keys,
               std::uint64_t* offsets, run_counts* counts) {
  run_list const runs{{key, keys.columns[0]}, keys, first_keys, offsets, counts, mark_set(work, keys.size())};
  grid const shares{runs.starts.shares(), reduce_threads};
  launch(work, mark_runs, shares, runs);
  launch(work, count_runs, {1, reduce_threads}, runs);
  launch(work, list_runs, shares, runs);
}

}  // namespace muster::gpu_backend
