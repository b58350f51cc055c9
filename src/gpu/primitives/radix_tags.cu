#include <algorithm>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <utility>

#include "gpu/primitives/radix_tags.hpp"
#include "gpu/runtime/module.cuh"

namespace muster::gpu_backend {

template <class Code, class Index>
void radix_tags<Code, Index>::sort(job& work, std::size_t count, int bits) {
  cub::DoubleBuffer<Code> keys(codes[0], codes[1]);
  cub::DoubleBuffer<Index> values(order[0], order[1]);
  work.call_cub("cub::DeviceRadixSort::SortPairs", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, static_cast<Index>(count), 0,
                                           std::max(bits, 1), work.stream());
  });
  if (keys.Current() != codes[0]) std::swap(codes[0], codes[1]);
  if (values.Current() != order[0]) std::swap(order[0], order[1]);
}

template struct radix_tags<std::uint32_t, std::uint32_t>;
template struct radix_tags<std::uint32_t, std::uint64_t>;
template struct radix_tags<std::uint64_t, std::uint32_t>;
template struct radix_tags<std::uint64_t, std::uint64_t>;

}  // namespace muster::gpu_backend
