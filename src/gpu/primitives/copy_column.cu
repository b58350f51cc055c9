#include "gpu/backend.hpp"
#include "gpu/block/move.cuh"
#include "gpu/primitives/gather.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned in_flight = 4;
constexpr std::size_t tile = std::size_t{threads} * in_flight;

__global__ void __launch_bounds__(threads)
    copy_strided(previous_kernel const previous, core::column const from, core::live_count const count,
                 core::column const to) {
  previous.await();
  with_width(move_width(from.first, to.first, from.width | from.stride | to.stride), [&](auto word) {
    std::size_t const words = from.width / sizeof word;
    auto const word_at = [&](core::column const& values, std::size_t i) {
      if (words == 1) return values.at(i);
      return count.capacity == 1 ? values.first + i * sizeof word
                                 : values.at(i / words) + i % words * sizeof word;
    };
    std::size_t const total = count.get() * words;
    for (std::size_t first = blockIdx.x * tile; first < total; first += gridDim.x * tile) {
      block_move<threads, in_flight>(
          static_cast<unsigned>(::min(total - first, std::size_t{tile})),
          [&](unsigned i) { return core::load_aligned<decltype(word)>(word_at(from, first + i)); },
          [&](unsigned i, auto value) { core::store_aligned(word_at(to, first + i), value); });
    }
  });
}

}  // namespace

void copy_column(job const& work, core::column from, core::live_count count, core::column to) {
  std::size_t const tiles = core::divide_up(count.capacity * core::divide_up(from.width, 8), tile);
  if (tiles > 0) launch(work, copy_strided, {sweeping_blocks(work, tiles), threads}, from, count, to);
}

void read_keys(detail::call const& call, core::bound_key const& key, core::array const& values) {
  job::run(call, [&](job& work) {
    core::column const column = work.column(key);
    copy_column(work, column, values.count, work.output(values).columns[0]);
  });
}

}  // namespace muster::gpu_backend
