// What the launches of sums and extremes share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data.hpp"
#include "gpu/block/readers.cuh"
#include "gpu/reduce/plan.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

inline grid_state* grid_state_for(job& work, reduce_plan const& plan) {
  static_assert(sizeof(grid_state) <= context::stream_memory_size);
  if (plan.blocks == 1) return nullptr;
  if (void* const ready = work.stream_memory()) return static_cast<grid_state*>(ready);
  auto* const place = work.scratch<grid_state>(1);
  clear(work, place, offsetof(grid_state, partials));
  return place;
}

/// Keys `[first, first + count)` of a call, which one kernel reads.
struct key_batch {
  std::size_t first;
  int count;
  core::column const* columns;
};

/// Calls `use(batch)` for each run of up to `most(type)` keys that a `batch_reader` can read, or else for
/// single keys.
template <class Most, class Use>
void for_each_batch(job& work, core::key_list const& keys, Most most, Use use) {
  std::vector<core::column> columns;
  for (core::bound_key const& key : keys)
    columns.push_back(key.is_fused() ? core::column{} : work.column(key));
  for (std::size_t first = 0, end = 1; first < keys.size(); first = end++) {
    core::scalar const type = keys[first].key.type;
    auto const suits = [&](std::size_t k) {
      return keys[k].key.type == type && core::is_scalar(keys[k].key) &&
             columns[k].stride == columns[first].stride &&
             core::common_alignment(columns[k].first, columns[k].stride) >= core::size_of(type) &&
             !keys[k].is_computed();
    };
    while (end < keys.size() && end - first < most(type) && suits(first) && suits(end)) ++end;
    use(key_batch{first, static_cast<int>(end - first), &columns[first]});
  }
}

/// Stands for the reader of a key function, whose kernel only the user's file has.
struct fused_reader : reads_one_key {};

inline void launch_fused(job& work, core::bound_key const& key, void const* task, grid shape) {
  core::table const records = work.source_of(key);
  if (work.is_sizing_pass()) return;
  detail::key_function const& function = key.key.function;
  int const status = function.reduce_on_device(
      function.state, records,
      {task, shape.blocks, shape.shared_bytes, work.stream(), key.part == core::part::imaginary ? 1U : 0U});
  check(static_cast<cudaError_t>(status), "launching the key function");
}

template <class Bits, class Use>
void with_reader(core::column values, Use use) {
  if (values.stride == sizeof(Bits) && core::common_alignment(values.first, 0) >= sizeof(Bits)) {
    use(dense_reader<Bits>{});
  } else {
    use(strided_reader<Bits>{});
  }
}

template <class Bits, class Use>
void with_reader(key_batch const& batch, Use use) {
  if (batch.count == 1) return with_reader<Bits>(batch.columns[0], use);
  batch_reader<Bits> reader{batch.count, {}};
  for (int k = 0; k < batch.count; ++k) reader.distances[k] = batch.columns[k].first - batch.columns[0].first;
  use(reader);
}

}  // namespace muster::gpu_backend
