// For more records than 32-bit positions reach. Pieces are sorted into a spare array, and each record then
// finds its place by looking itself up in all the other pieces. Neighbours take the same steps, so the
// searches are served from the cache.
#include <algorithm>

#include "core/search.hpp"
#include "gpu/block/move.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr std::size_t piece = std::size_t{1} << 30U;

__global__ void __launch_bounds__(threads)
    place_by_lookup(previous_kernel const previous, __grid_constant__ core::key_word const key,
                    core::column const from, core::table const to) {
  previous.await();
  std::size_t const count = to.size();
  for (std::size_t index = grid_thread(); index < count; index += grid_threads()) {
    std::uint64_t const code = key.at(index);
    std::size_t place = index % piece;
    for (std::size_t begin = 0; begin < count; begin += piece) {
      if (begin / piece == index / piece) continue;
      auto const precedes = [&](std::size_t other) {
        return begin < index ? key.at(other) <= code : key.at(other) < code;
      };
      place += core::partition_point(begin, ::min(begin + piece, count), precedes) - begin;
    }
    copy_record(to.columns[0].at(place), from.at(index), from.width);
  }
}

}  // namespace

void sort_and_merge_pieces(job& work, sort_task const& task, core::key_list const& keys) {
  std::size_t const count = task.output.size();
  core::column const spare = work.scratch_like(task.output).columns[0];
  core::key_word const key = core::pack_keys(keys, core::columns_in(spare, keys)).front();
  for (std::size_t begin = 0; begin < count; begin += piece) {
    core::live_count const length{std::min(piece, count - begin)};
    core::column const from = task.input.columns[0].from(begin);
    work.briefly([&] {
      sort_on_device(work, {{length, from}, {length, spare.from(begin)}}, keys, core::columns_in(from, keys));
    });
  }
  launch(work, place_by_lookup, {sweeping_blocks(work, count), threads}, key, spare, task.output);
}

}  // namespace muster::gpu_backend
