// Sorts that go a piece at a time: of more records than 32-bit positions reach, and of host records that do
// not fit on the GPU.
#include <algorithm>
#include <utility>

#include "gpu/backend.hpp"
#include "gpu/primitives/merge.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {

void sort_and_merge_pieces(job& work, sort_task const& task, core::key_list const& keys) {
  std::size_t const count = task.output.size();
  std::size_t const piece = task.plan.piece;
  for (std::size_t begin = 0; begin < count; begin += piece) {
    core::live_count const length{std::min(piece, count - begin)};
    core::column const from = task.input.columns[0].from(begin);
    work.briefly([&] {
      sort_on_device(work, {{length, from}, {length, task.output.columns[0].from(begin)}}, keys,
                     core::columns_in(from, keys));
    });
  }
  // The spare array takes the place of the pieces' scratch, so the whole needs one copy of the records.
  core::table sorted = task.output;
  core::table spare = work.scratch_like(sorted);
  for (std::size_t length = piece; length < count; length *= 2) {
    merge_pairs(work, core::pack_keys(keys, core::columns_in(sorted.columns[0], keys)).front(), sorted,
                length, spare);
    std::swap(sorted, spare);
  }
  if (sorted.data() != task.output.data()) work.copy(sorted, task.output);
}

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
