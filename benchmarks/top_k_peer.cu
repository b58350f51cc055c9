#include "top_k_peer.hpp"

#if __has_include(<cub/device/device_topk.cuh>)

#include <cub/device/device_topk.cuh>
#include <cuda/iterator>

decltype(bench::cub_top_k) bench::cub_top_k = [](float const* values, std::size_t count, std::size_t k,
                                                 float* best, std::uint32_t* indices, peer_scratch scratch) {
  namespace execution = cuda::execution;
  check(cub::DeviceTopK::MaxPairs(
      scratch.memory, scratch.bytes, values, best, cuda::counting_iterator<std::uint32_t>(0), indices,
      static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(k),
      execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted)));
};

#else

decltype(bench::cub_top_k) bench::cub_top_k = nullptr;

#endif
