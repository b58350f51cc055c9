#include "gpu/segment/segments.hpp"

#include "core/formats.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/sort/move.cuh"

namespace muster::gpu_backend {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned per_thread = 4;

grid sweep_of(job const& work, std::size_t count) {
  return {sweeping_blocks(work, core::divide_up(count, threads * per_thread)), threads};
}

/// Calls `store(i, load(i))` for each `i` below `count`, across the grid.
template <class Load, class Store>
__device__ __forceinline__ void grid_move(std::size_t count, Load load, Store store) {
  constexpr std::size_t tile = threads * per_thread;
  for (std::size_t first = blockIdx.x * tile; first < count; first += gridDim.x * tile) {
    block_move<threads, per_thread>(
        static_cast<unsigned>(::min(count - first, tile)), [&](unsigned i) { return load(first + i); },
        [&](unsigned i, auto value) { store(first + i, value); });
  }
}

__global__ void __launch_bounds__(threads) check_offsets(device_segments const segments) {
  await_previous_kernel();
  grid_move(
      segments.table.count.capacity + 1, [&](std::size_t i) { return segments.table.is_sound(i); },
      [&](std::size_t /*index*/, bool is_sound) {
        if (!is_sound) segments.verdict->bad_offsets = 1;
      });
}

/// Neighbouring cells take the same first steps, so the searches read little more than the ends of their
/// segments.
__global__ void __launch_bounds__(threads)
    search_cells(__grid_constant__ core::cell_search const search, core::live_count const count,
                 core::index_array const offsets, std::size_t const cells) {
  await_previous_kernel();
  for (std::size_t cell = grid_thread(); cell < cells; cell += grid_threads())
    offsets.set(cell, search.start_of(cell, count.get()));
}

__global__ void __launch_bounds__(threads)
    copy_strided(core::column const from, std::size_t const size, core::live_count const count, std::byte* to,
                 std::size_t const stride) {
  await_previous_kernel();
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

device_segments check_segments(job& work, core::segment_list const& list) {
  device_segments segments{list.table, nullptr};
  if (list.offsets.count > 0) segments.table.offsets = work.input(list.offsets);
  segments.verdict = zeroed_scratch<segment_verdict>(work, 1);
  if (list.offsets.count > 0) launch(work, check_offsets, sweep_of(work, list.offsets.count), segments);
  return segments;
}

void copy_column(job const& work, core::column from, std::size_t size, core::live_count count, std::byte* to,
                 std::size_t stride) {
  if (count.capacity > 0 && size > 0)
    launch(work, copy_strided, sweep_of(work, count.capacity * core::divide_up(size, 8)), from, size, count,
           to, stride);
}

void measure_segments(job& work, device_segments const& segments, core::measurement const& wanted,
                      core::column values, std::byte* output) {
  if (segments.table.count.capacity == 0) return;
  core::scalar const type = wanted.value.key.type;
  if (std::size_t const size = core::size_of(type);
      core::common_alignment(values.first, values.stride) < size) {
    auto* const aligned = work.scratch<std::byte>(segments.table.limit * size);
    copy_column(work, values, size, {segments.table.limit}, aligned, size);
    values = {aligned, size};
  }
  if (wanted.what == core::measure::sum) return sum_segments(work, segments, type, values, output);
  search_segments(work, segments, wanted, values, output);
}

core::segment_outcome reduce_segments(detail::call const& call, core::segment_list const& list,
                                      core::measurement const& wanted) {
  return run_on_segments(call, list, [&](job& work, device_segments const& segments) {
    core::column const values = work.column(wanted.value);
    measure_segments(work, segments, wanted, values, work.input_and_output(wanted.output));
  });
}

void read_keys(detail::call const& call, core::bound_key const& key, core::array const& values) {
  job::run(call, [&](job& work) {
    core::column const column = work.column(key);
    copy_column(work, column, values.element_size, values.live, work.output(values), values.element_size);
  });
}

void find_offsets(detail::call const& call, core::bound_key const& key, core::array const& offsets) {
  job::run(call, [&](job& work) {
    core::cell_search const search(key, work.column(key));
    launch(work, search_cells, sweep_of(work, offsets.count * per_thread), search, key.source.live,
           {work.output(offsets), offsets.element_size}, offsets.count);
  });
}

}  // namespace muster::gpu_backend
