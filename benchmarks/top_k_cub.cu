#include "top_k_peers.hpp"

#include <cub/version.cuh>

#if CUB_VERSION >= 300600

// Batches of long rows need compute capability 9.0. Below that, the call fails when it runs.
#define CUB_DISABLE_TOPK_UNSUPPORTED_ARCH_ASSERT
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>

namespace bench {
namespace {

namespace execution = cuda::execution;

void of_one_row(top_k_problem task) {
  auto const count = static_cast<std::uint32_t>(task.length);
  auto const k = static_cast<std::uint32_t>(task.k);
  auto const any_order =
      execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted);
  auto& [memory, bytes] = task.scratch;
  check(task.indices == nullptr
            ? cub::DeviceTopK::MaxKeys(memory, bytes, task.values, task.best, count, k, any_order)
            : cub::DeviceTopK::MaxPairs(memory, bytes, task.values, task.best,
                                        cuda::counting_iterator<std::uint32_t>(0), task.indices, count, k,
                                        any_order));
}

template <class T>
auto rows_of(T* first, int length) {
  return cuda::make_strided_iterator(cuda::make_counting_iterator(first), length);
}

/// CUB picks its kernel by the sizes that it knows at compile time.
template <int Length, int K>
void add_batched(top_k_problem const& problem, std::vector<top_k_peer>& peers) {
  if (problem.length != Length || problem.k != K || problem.indices == nullptr) return;
  auto const with = [&](auto requirements) {
    return [task = problem, requirements] {
      std::size_t bytes = task.scratch.bytes;
      check(cub::DeviceBatchedTopK::MaxPairs(
          task.scratch.memory, bytes, rows_of(task.values, Length), rows_of(task.best, K),
          cuda::make_constant_iterator(cuda::counting_iterator<std::uint32_t>(0)), rows_of(task.indices, K),
          cuda::args::constant<Length>{}, cuda::args::constant<K>{}, static_cast<std::int64_t>(task.rows),
          cuda::std::execution::env{requirements}));
    };
  };
  peers.push_back(
      {"CUB batched", false,
       with(execution::require(execution::determinism::not_guaranteed, execution::tie_break::unspecified,
                               execution::output_ordering::unsorted))});
  peers.push_back(
      {"CUB batched", true,
       with(execution::require(execution::determinism::gpu_to_gpu, execution::tie_break::prefer_smaller_index,
                               execution::output_ordering::sorted))});
}

}  // namespace

std::vector<top_k_peer> cub_top_k_peers(top_k_problem const& problem) {
  std::vector<top_k_peer> peers;
  if (problem.rows == 1) peers.push_back({"CUB", false, [=] { of_one_row(problem); }});
  add_batched<256, 8>(problem, peers);
  add_batched<4096, 100>(problem, peers);
  add_batched<131'072, 50>(problem, peers);
  add_batched<131'072, 2048>(problem, peers);
  return peers;
}

}  // namespace bench

#else

std::vector<bench::top_k_peer> bench::cub_top_k_peers(top_k_problem const& /*problem*/) { return {}; }

#endif
