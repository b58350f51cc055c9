#include "gpu/backend.hpp"
#include "gpu/block/grid_move.cuh"
#include "gpu/primitives/gather.hpp"

namespace muster::gpu_backend {
namespace {

__global__ void __launch_bounds__(grid_move_threads)
    copy_strided(previous_kernel const previous, core::column const from, core::live_count const count,
                 core::column const to) {
  previous.await();
  with_width(move_width(from.first, to.first, from.width | from.stride | to.stride), [&](auto word) {
    using word_type = decltype(word);
    std::size_t const words = from.width / sizeof word;
    auto const place = [&](std::size_t i, std::size_t element_stride) {
      if (words == 1 || count.capacity == 1) return words == 1 ? i * element_stride : i * sizeof word;
      return i / words * element_stride + i % words * sizeof word;
    };
    grid_move(
        count.get() * words,
        [&](std::size_t i) { return core::load_aligned<word_type>(from.first + place(i, from.stride)); },
        [&](std::size_t i, word_type value) { core::store_aligned(to.first + place(i, to.stride), value); });
  });
}

}  // namespace

void copy_column(job const& work, core::column from, core::live_count count, core::column to) {
  if (count.capacity > 0 && from.width > 0)
    launch(work, copy_strided, sweep_of(work, count.capacity * core::divide_up(from.width, 8)), from, count,
           to);
}

void read_keys(detail::call const& call, core::bound_key const& key, core::array const& values) {
  job::run(call, [&](job& work) {
    core::column const column = work.column(key);
    copy_column(work, column, values.count, work.output(values).columns[0]);
  });
}

}  // namespace muster::gpu_backend
