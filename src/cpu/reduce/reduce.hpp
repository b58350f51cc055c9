// What the CPU's sums and extremes share.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/aggregates.hpp"
#include "core/fixed_point.hpp"
#include "core/parallel.hpp"
#include "cpu/segments.hpp"

namespace muster::cpu_backend {

/// No thread takes more at once, so that no 64-bit partial sum overflows.
inline constexpr std::size_t largest_chunk = std::size_t{1} << 30U;

/// Calls `work(job, first, last)` over `[begin, end)`, on all threads. Several jobs take turns on records
/// that are in the cache, so that memory is read once.
template <class Work>
void for_each_chunk(core::bound_key const& key, std::size_t jobs, std::size_t begin, std::size_t end,
                    Work const& work) {
  std::size_t const chunk =
      jobs > 1 ? core::divide_up(std::size_t{256} << 10U, key.source.record_size()) : largest_chunk;
  core::parallel_for(end - begin, [&](std::size_t low, std::size_t high) {
    for (std::size_t first = begin + low; first < begin + high; first += chunk) {
      for (std::size_t job = 0; job < jobs; ++job) work(job, first, std::min(first + chunk, begin + high));
    }
  });
}

/// Adds `[begin, end)` of each key to its own sum, on all threads.
void add_in_parallel(core::bound_key const* keys, std::size_t key_count, std::size_t begin, std::size_t end,
                     core::any_sum* sums);

/// False if an integer sum does not fit.
bool sum_segments(core::segment_table const& table, core::bound_key const& key, std::byte* output,
                  segment_schedule const& schedule);
void search_segments(core::segment_table const& table, core::aggregation const& wanted,
                     segment_schedule const& schedule);

}  // namespace muster::cpu_backend
