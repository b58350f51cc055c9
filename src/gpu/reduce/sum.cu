#include <algorithm>
#include <cstdint>

#include <muster/detail/kernels/sum.cuh>

#include "core/fixed_point.hpp"
#include "gpu/backend.hpp"
#include "gpu/reduce/sweep.cuh"

namespace muster::gpu_backend {
namespace {

std::size_t accumulator_bytes(core::scalar type) {
  return core::with_format(
      type, [](auto format) { return sizeof(typename block_accumulator<decltype(format)>::storage); });
}

}  // namespace

void write_sums(detail::call const& call, core::key_list const& keys, core::result_slot const& destination) {
  core::array const& records = keys.front().source;
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    result_sink const sink = work.result(destination.memory);
    auto const fitting = [&](core::scalar type) {
      return std::min<std::size_t>(
          work.tuned().shared_bytes / reduce_blocks_per_multiprocessor / accumulator_bytes(type),
          most_keys_together);
    };
    for_each_batch(work, keys, fitting, [&](key_batch const& batch) {
      reduce_plan const plan = plan_reduction(records.size(), batch.columns[0].stride, work.tuned());
      grid_state* const state = grid_state_for(work, plan);
      core::scalar const type = keys[batch.first].key.type;
      sum_sinks const sinks{sink, static_cast<unsigned>(keys.size()), static_cast<unsigned>(batch.first),
                            destination.value_offset};
      core::with_format(type, [&](auto format) {
        using layout = decltype(format);
        with_reader<typename layout::bits>(batch, [&](auto reader) {
          launch(work, sum_exactly<layout, decltype(reader)>,
                 {plan.blocks, reduce_threads, batch.count * accumulator_bytes(type)},
                 {{batch.columns[0], records.count, plan.share}, state, sinks}, reader);
        });
      });
    });
  });
}

void sum_words(detail::call const& call, core::bound_key const& key, std::int64_t* words) {
  std::size_t const count = core::with_format(
      key.key.type, [](auto format) { return detail::sum_words<typename decltype(format)::total>; });
  write_sums(call, {key}, {{words, 1, count * sizeof *words}, 0});
}

}  // namespace muster::gpu_backend
