#include "gpu/primitives/copy_column.hpp"

#include "gpu/backend.hpp"
#include "gpu/block/grid_move.cuh"

namespace muster::gpu_backend {
namespace {

__global__ void __launch_bounds__(grid_move_threads)
    copy_strided(previous_kernel const previous, core::column const from, std::size_t const size,
                 core::live_count const count, std::byte* to, std::size_t const stride) {
  previous.await();
  with_width(
      core::common_alignment(from.first, core::common_alignment(to, size | stride | from.stride)),
      [&](auto word) {
        using word_type = decltype(word);
        std::size_t const words = size / sizeof word;
        auto const place = [&](std::size_t i, std::size_t element_stride) {
          if (words == 1 || count.capacity == 1) return words == 1 ? i * element_stride : i * sizeof word;
          return i / words * element_stride + i % words * sizeof word;
        };
        grid_move(
            count.get() * words,
            [&](std::size_t i) { return core::load_aligned<word_type>(from.first + place(i, from.stride)); },
            [&](std::size_t i, word_type value) { core::store_aligned(to + place(i, stride), value); });
      });
}

}  // namespace

void copy_column(job const& work, core::column from, std::size_t size, core::live_count count, std::byte* to,
                 std::size_t stride) {
  if (count.capacity > 0 && size > 0)
    launch(work, copy_strided, sweep_of(work, count.capacity * core::divide_up(size, 8)), from, size, count,
           to, stride);
}

void read_keys(detail::call const& call, core::bound_key const& key, core::array const& values) {
  job::run(call, [&](job& work) {
    core::column const column = work.column(key);
    copy_column(work, column, values.element_size, values.live, work.output(values), values.element_size);
  });
}

}  // namespace muster::gpu_backend
