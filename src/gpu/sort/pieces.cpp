// Sorts host records that do not fit on the GPU, a piece at a time.
#include <algorithm>

#include "gpu/backend.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {

void sort_pieces(detail::call const& call, core::array const& input, std::size_t piece,
                 core::array const& output, core::key_list const& keys) {
  std::size_t const size = input.record_size();
  job::run(call, [&](job& work) {
    auto* const on_device = work.scratch<std::byte>(piece * size);
    work.await_host_data();
    for (std::size_t first = 0; first < input.size(); first += piece) {
      core::table const records{on_device, std::min(piece, input.size() - first), size};
      work.upload(on_device, input.columns[0].at(first), records.bytes());
      work.briefly([&] {
        sort_on_device(work, {records, records}, keys, core::columns_in(records.columns[0], keys));
      });
      work.download(output.columns[0].at(first), on_device, records.bytes());
    }
  });
}

}  // namespace muster::gpu_backend
