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

/// The two parts of a complex sum each write their own words of one result.
core::small_vector<sum_sink, 2> sinks_for(job& work, core::key_list const& keys,
                                          core::result_slot const& destination) {
  result_sink const all = work.result(destination.memory);
  core::small_vector<sum_sink, 2> sinks;
  unsigned number = 0;
  for (core::bound_key const& key : keys) {
    sum_sink sink{all.part(number, static_cast<unsigned>(destination.memory.size())),
                  static_cast<unsigned>(destination.value_offset), 0};
    unsigned const imaginary_offset = sink.value_offset + static_cast<unsigned>(core::size_of(key.key));
    if (sink.value_offset != 0 && key.part == core::part::real) sink.result.word_count = imaginary_offset / 4;
    if (sink.value_offset != 0 && key.part == core::part::imaginary)
      sink = {sink.result, imaginary_offset, imaginary_offset / 4};
    sinks.push_back(sink);
    number += key.part == core::part::real ? 0 : 1;
  }
  return sinks;
}

}  // namespace

void write_sums(detail::call const& call, core::key_list const& keys, core::result_slot const& destination) {
  core::array const& records = keys.front().source;
  job::run(call, [&](job& work) {
    work.avoid_allocation_nodes();
    auto const sinks = sinks_for(work, keys, destination);
    auto const fitting = [&](core::scalar type) {
      return std::min<std::size_t>(
          work.tuned().shared_bytes / reduce_blocks_per_multiprocessor / accumulator_bytes(type),
          most_keys_together);
    };
    for_each_batch(work, keys, fitting, [&](key_batch const& batch) {
      core::bound_key const& key = keys[batch.first];
      reduce_plan const plan =
          plan_reduction(records.size(), batch.columns[0].stride, work.tuned(), key.is_fused());
      sum_task task{{batch.columns[0], records.count, plan.share}, grid_state_for(work, plan), {}};
      std::copy_n(&sinks[batch.first], batch.count, task.sinks);
      grid const shape{plan.blocks, reduce_threads, batch.count * accumulator_bytes(key.key.type)};
      if (key.is_fused()) return launch_fused(work, key, &task, shape);
      core::with_format(key.key.type, [&](auto format) {
        using layout = decltype(format);
        with_reader<typename layout::bits>(batch, [&](auto reader) {
          launch(work, sum_exactly<layout, decltype(reader)>, shape, task, reader);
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
