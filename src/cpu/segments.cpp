#include "cpu/segments.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/search.hpp"
#include "cpu/backend.hpp"
#include "cpu/reduce/reduce.hpp"

namespace muster::cpu_backend {

segment_schedule::segment_schedule(core::segment_table const& table, std::size_t most_for_one_thread)
    : table_(table), threads_(core::threads_for(table.most_cost())) {
  std::size_t const fair =
      threads_ > 1 ? std::max(table.limit / (2 * threads_), std::size_t{1} << 16U) : no_limit;
  std::size_t const most_short = std::min(fair, most_for_one_thread);
  std::mutex guard;
  core::parallel_for(table.count.capacity + 1, [&](std::size_t begin, std::size_t end) {
    bool sound = true;
    std::size_t longest = 0;
    for (std::size_t i = begin; sound && i < end; ++i) {
      sound = table.is_sound(i);
      std::size_t const length = i > 0 ? table[i] - table[i - 1] : 0;
      if (length <= most_short) {
        longest = std::max(longest, length);
      } else {
        std::scoped_lock const lock(guard);
        long_segments_.push_back(i - 1);
      }
    }
    std::scoped_lock const lock(guard);
    is_sound_ &= sound;
    longest_short_ = std::max(longest_short_, longest);
  });
}

void segment_schedule::fill(segment_bundle& bundle, std::size_t first, std::size_t last) const {
  core::segment_table const table = table_;
  std::size_t const begin = table[first];
  std::size_t const most = std::min(last - first, segment_bundle::most);
  std::size_t count = 0;
  bundle.cuts[0] = 0;
  for (std::size_t cut = 0; count < most; bundle.cuts[++count] = static_cast<std::uint16_t>(cut)) {
    std::size_t const previous = std::exchange(cut, table[first + count + 1] - begin);
    if (cut > std::min(previous + segment_bundle::longest_segment, segment_bundle::most)) break;
  }
  bundle.first_segment = first;
  bundle.begin = begin;
  bundle.count = count;
}

std::size_t segment_schedule::first_of(std::size_t task, std::size_t tasks) const {
  std::size_t const count = table_.count.capacity;
  if (task == 0 || task == tasks) return task == 0 ? 0 : count;
  std::size_t const point = table_[0] + core::share_begin(table_.cost_before(count) - table_[0], tasks, task);
  return core::partition_point(0, count,
                               [&](std::size_t segment) { return table_.cost_before(segment) < point; });
}

core::segment_outcome reduce_segments(core::segment_table const& table, core::aggregation const& wanted) {
  segment_schedule const schedule(table, largest_chunk);
  if (!schedule.is_sound()) return core::segment_outcome::bad_offsets;
  if (wanted.what != core::aggregate::sum) {
    search_segments(table, wanted, schedule);
  } else if (!sum_segments(table, wanted.value, wanted.output.data(), schedule)) {
    return core::segment_outcome::overflow;
  }
  return core::segment_outcome::done;
}

}  // namespace muster::cpu_backend
