#include <muster/detail/key_function.hpp>

#include "gpu/backend.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;

/// Unlike `thrust::sequence`, it stops at a count in device memory.
__global__ void __launch_bounds__(threads) count_up(core::live_count const live, core::column const indices) {
  for (std::size_t i = grid_thread(); i < live.get(); i += grid_threads()) core::set_index(indices, i, i);
}

}  // namespace

int write_indices(core::table const& indices, stream_handle stream) {
  std::size_t const blocks = std::min<std::size_t>(core::divide_up(indices.size(), 4 * threads),
                                                   context::current().tuned().launch.most_blocks);
  return detail::launch_plainly(count_up, blocks, threads, 0, stream, indices.count, indices.columns[0]);
}

}  // namespace muster::gpu_backend
