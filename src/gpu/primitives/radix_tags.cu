#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <utility>

#include "gpu/block/move.cuh"
#include "gpu/primitives/tags.hpp"
#include "gpu/runtime/thrust.cuh"

namespace muster::gpu_backend {

void radix_sort_tags(job& work, core::table& tags, core::table& spare, int bits) {
  prepare_cub(work);
  with_integers(tags.columns[0], [&](auto* first_code) {
    with_integers(tags.columns[1], [&](auto* first_index) {
      using code = std::decay_t<decltype(*first_code)>;
      using index = std::decay_t<decltype(*first_index)>;
      cub::DoubleBuffer<code> codes(first_code, spare.columns[0].as<code>());
      cub::DoubleBuffer<index> indices(first_index, spare.columns[1].as<index>());
      work.call_cub("cub::DeviceRadixSort::SortPairs", [&](void* storage, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, codes, indices,
                                               static_cast<index>(tags.size()), 0, std::max(bits, 1),
                                               work.stream());
      });
      if (indices.Current() != first_index) std::swap(tags, spare);
    });
  });
}

}  // namespace muster::gpu_backend
