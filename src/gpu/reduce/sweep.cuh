// The single-pass grid reduction: each block reads one share of the input, and the last to finish combines
// the block partials.
#pragma once

#include <cuda/atomic>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <muster/exact_sum.hpp>

#include "core/data.hpp"
#include "gpu/block/publish.cuh"
#include "gpu/block/readers.cuh"
#include "gpu/reduce/plan.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

struct shared_input {
  core::column values;
  core::live_count count;
  unsigned share_size;  // if the whole capacity is in use

  /// An empty share begins at zero.
  [[nodiscard]] __device__ share mine() const {
    std::size_t const total = count.get();
    std::size_t const size = total == count.capacity ? share_size : share_for(total, gridDim.x);
    std::size_t const begin = blockIdx.x * size;
    if (begin >= total) return {values, 0, 0, total};
    return {values.from(begin), begin, static_cast<unsigned>(::min(total - begin, size)), total};
  }
};

/// Where the blocks of a grid leave their partials. The last block sets `words` and `arrivals` back to zero.
struct grid_state {
  unsigned long long words[most_keys_together][detail::sum_words<double>];
  unsigned arrivals;
  alignas(16) std::byte partials[context::stream_memory_size - 2560];
};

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
  std::vector<core::column> const columns = work.columns(keys);
  for (std::size_t first = 0, end = 1; first < keys.size(); first = end++) {
    core::scalar const type = keys[first].key.type;
    auto const suits = [&](std::size_t k) {
      return keys[k].key.type == type && type != core::scalar::text &&
             columns[k].stride == columns[first].stride &&
             core::common_alignment(columns[k].first, columns[k].stride) >= core::size_of(type) &&
             !keys[k].is_computed();
    };
    while (end < keys.size() && end - first < most(type) && suits(first) && suits(end)) ++end;
    use(key_batch{first, static_cast<int>(end - first), &columns[first]});
  }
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

/// True in the one block that arrives last, which then sees all that the others wrote before they arrived.
__device__ __forceinline__ bool arrives_last(grid_state& place) {
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> const arrivals(place.arrivals);
    last = arrivals.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
    if (last) arrivals.store(0, cuda::memory_order_relaxed);
  }
  return __syncthreads_or(last) != 0;
}

}  // namespace muster::gpu_backend
