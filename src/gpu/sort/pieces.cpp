// Sorts host records that do not fit on the GPU, a piece at a time.
#include <algorithm>

#include "gpu/backend.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {

void sort_pieces(detail::call const& call, core::array const& input, std::size_t piece,
                 core::array const& output, core::key_list const& keys) {
  std::size_t const size = input.element_size;
  job::run(call, [&](job& work) {
    auto* const on_device = work.scratch<std::byte>(piece * size);
    work.await_host_data();
    for (std::size_t first = 0; first < input.count; first += piece) {
      std::size_t const count = std::min(piece, input.count - first);
      work.upload(on_device, input.data + first * size, count * size);
      work.briefly([&] {
        sort_on_device(work, {{on_device, on_device, {count}, size}}, keys,
                       core::columns_in(on_device, keys));
      });
      work.download(output.data + first * size, on_device, count * size);
    }
  });
}

}  // namespace muster::gpu_backend
