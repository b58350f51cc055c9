#include "top_k_peers.hpp"

#if __has_include(<raft/matrix/select_k.cuh>)

#include <raft/core/resource/device_memory_resource.hpp>
#include <raft/matrix/select_k.cuh>

namespace bench {
namespace {

/// On the stream that the stopwatch watches, with scratch from a pool.
raft::resources const& resources() {
  static raft::resources const* const kept = [] {
    auto* const made = new raft::resources;
    raft::resource::set_cuda_stream(*made, cuda::stream_ref{cudaStreamLegacy});
    raft::resource::set_workspace_to_pool_resource(*made, std::size_t{4} << 30U);
    raft::resource::get_workspace_resource(*made);  // makes the pool
    return made;
  }();
  return *kept;
}

template <class T>
auto matrix_of(T* first, std::size_t rows, std::size_t columns) {
  return raft::make_device_matrix_view<T, std::int64_t>(first, rows, columns);
}

}  // namespace

std::vector<top_k_peer> raft_top_k_peers(top_k_problem const& problem) {
  if (problem.indices == nullptr) return {};
  resources();  // before anything is timed
  using algorithm = raft::matrix::SelectAlgo;
  auto const with = [&](algorithm chosen, bool sorted) {
    return [task = problem, chosen, sorted] {
      raft::matrix::select_k<float, std::uint32_t>(
          resources(), matrix_of(task.values, task.rows, task.length), std::nullopt,
          matrix_of(task.best, task.rows, task.k), matrix_of(task.indices, task.rows, task.k), false, sorted,
          chosen);
    };
  };
  return {{"RAFT", true, with(algorithm::kAuto, true)},
          {"RAFT radix", true, with(algorithm::kRadix11bits, true)},
          {"RAFT radix", false, with(algorithm::kRadix11bits, false)}};
}

}  // namespace bench

#else

std::vector<bench::top_k_peer> bench::raft_top_k_peers(top_k_problem const& /*problem*/) { return {}; }

#endif
