// Sorts host records that do not fit on the GPU. Pieces are sorted into a spare array on the host. Each piece
// of the output is then one run from each of those, and sorting the runs again merges them, at little cost
// beside their transfer.
#include <algorithm>
#include <vector>

#include "core/host_buffer.hpp"
#include "core/merge_ranks.hpp"
#include "core/parallel.hpp"
#include "gpu/backend.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

void sort_pieces(job& work, core::array const& input, core::array const& output, core::key_list const& keys,
                 std::size_t piece, std::byte* spare) {
  std::size_t const size = input.element_size;
  std::size_t const pieces = core::divide_up(input.count, piece);
  auto* const held = work.scratch<std::byte>(piece * size);
  auto const length_of = [&](std::size_t p) { return std::min(piece, input.count - p * piece); };
  // Made once, since nothing may fail while the output is half written.
  sort_task task{{held, held, {}, size}};
  add_keys(task, keys, core::columns_in(held, keys));
  auto const sort_held_into = [&](std::byte* array, std::size_t p) {
    task.records.count = {length_of(p)};
    work.briefly([&] { run_strategy(work, task); });
    work.download(array + p * piece * size, held, length_of(p) * size);
  };
  for (std::size_t p = 0; p < pieces; ++p) {
    work.upload(held, input.data + p * piece * size, length_of(p) * size);
    sort_held_into(spare, p);
  }
  if (work.rehearsing()) return;
  MUSTER_CUDA_CALL(cudaStreamSynchronize, work.stream());

  std::vector<core::key_word> const words = core::pack_keys(keys, core::columns_in(spare, keys));
  std::vector<std::vector<std::size_t>> cuts(pieces + 1);
  core::run_tasks(core::usable_threads(), pieces + 1, [&](std::size_t /*thread*/, std::size_t p) {
    cuts[p] = core::cut_pieces(words, input.count, piece, p * piece);
  });
  for (std::size_t p = 0; p < pieces; ++p) {
    for (std::size_t run = 0, filled = 0; run < pieces; ++run) {
      std::size_t const bytes = (cuts[p + 1][run] - cuts[p][run]) * size;
      work.upload(held + filled, spare + cuts[p][run] * size, bytes);
      filled += bytes;
    }
    sort_held_into(output.data, p);
  }
  MUSTER_CUDA_CALL(cudaStreamSynchronize, work.stream());
}

}  // namespace

bool sort_in_pieces(detail::call const& call, core::array const& input, core::array const& output,
                    core::key_list const& keys) {
  constexpr std::size_t most_pieces = 256;  // the runs are as many as its square
  core::host_buffer<std::byte> const spare(input.bytes());
  for (std::size_t pieces = 2; pieces <= std::min(most_pieces, input.count);
       pieces += core::divide_up(pieces, 5)) {
    try {
      job::run(call, [&](job& work) {
        work.await_host_data();
        sort_pieces(work, input, output, keys, core::divide_up(input.count, pieces), spare.data());
      });
      return true;
    } catch (out_of_memory const&) {
      continue;  // a job fails before it has changed anything
    }
  }
  return false;
}

}  // namespace muster::gpu_backend
