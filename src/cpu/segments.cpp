#include "cpu/segments.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "core/search.hpp"
#include "cpu/backend.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/vectorised.hpp"

namespace muster::cpu_backend {

namespace {

/// Calls `visit(offset_at)`, where `offset_at(i)` is `table[i]` without its tests.
template <class Visit>
auto with_offsets(core::segment_table const& table, Visit visit) {
  return core::with_word(table.is_wide, [&](auto word) {
    return visit([offsets = table.offsets](std::size_t i) {
      return core::load_unaligned<decltype(word)>(offsets + i * sizeof word);
    });
  });
}

/// Of the segments `[first, last)`. Empty if their offsets decrease.
std::optional<std::size_t> longest_of(core::segment_table const& table, std::size_t first, std::size_t last) {
  return with_offsets(table, [=](auto offset_at) {
    return vectorised([=]() -> std::optional<std::size_t> {
      using offset = decltype(offset_at(0));
      offset longest = 0;
      offset decreases = 0;
      for (std::size_t s = first; s < last; ++s) {
        longest = std::max<offset>(longest, offset_at(s + 1) - offset_at(s));
        decreases |= offset_at(s + 1) < offset_at(s) ? 1 : 0;
      }
      if (decreases != 0) return std::nullopt;
      return longest;
    });
  });
}

void fill_with_rows(segment_bundle& bundle, std::size_t length, std::size_t rows) {
  constexpr std::size_t lanes = segment_bundle::row_lanes;
  std::size_t const count = length <= segment_bundle::longest_segment
                                ? std::min(rows, segment_bundle::most / std::max<std::size_t>(length, 1))
                                : 0;
  // Those of the bundle before are right already.
  for (std::size_t s = bundle.count + 1; s <= count; ++s)
    bundle.cuts[s] = static_cast<std::uint16_t>(s * length);
  bundle.fills_row_lanes = count >= lanes;
  bundle.count = count >= lanes ? count / lanes * lanes : count;
  bundle.longest = length;
}

template <class OffsetAt>
void fill_from_offsets(segment_bundle& bundle, OffsetAt offset_at, std::size_t segments) {
  std::size_t const first = bundle.first_segment;
  std::size_t const begin = bundle.begin;
  std::size_t count = 0;
  std::size_t longest = 0;
  for (std::size_t previous = 0; count < std::min(segments, segment_bundle::most);) {
    std::size_t const cut = offset_at(first + count + 1) - begin;
    if (cut > std::min(previous + segment_bundle::longest_segment, segment_bundle::most)) break;
    longest = std::max(longest, cut - std::exchange(previous, cut));
    bundle.cuts[++count] = static_cast<std::uint16_t>(cut);
  }
  bundle.count = count;
  bundle.longest = longest;
}

}  // namespace

segment_schedule::segment_schedule(core::segment_table const& table, std::size_t most_for_one_thread)
    : table_(table), threads_(core::threads_for(table.most_cost())) {
  std::size_t const fair =
      threads_ > 1 ? std::max(table.limit / (2 * threads_), std::size_t{1} << 16U) : no_limit;
  std::size_t const most_short = std::min(fair, most_for_one_thread);
  if (table.offsets != nullptr) {
    survey_offsets(most_short);
  } else if (table.row_length > most_short) {
    long_segments_.resize(table.count.capacity);
    std::iota(long_segments_.begin(), long_segments_.end(), std::size_t{0});
  } else if (table.count.capacity > 0) {
    longest_short_ = table.row_length;
  }
}

void segment_schedule::survey_offsets(std::size_t most_short) {
  is_sound_ = table_[table_.count.capacity] <= table_.limit;
  std::mutex guard;
  auto const survey = [&](std::size_t first, std::size_t last) {
    std::optional<std::size_t> longest = longest_of(table_, first, last);
    if (longest > most_short) {
      longest = 0;
      for (std::size_t s = first; s < last; ++s) {
        if (std::size_t const length = table_[s + 1] - table_[s]; length <= most_short) {
          longest = std::max(*longest, length);
        } else {
          std::scoped_lock const lock(guard);
          long_segments_.push_back(s);
        }
      }
    }
    std::scoped_lock const lock(guard);
    is_sound_ &= longest.has_value();
    longest_short_ = std::max(longest_short_, longest.value_or(0));
  };
  core::parallel_for(table_.count.capacity, survey);
}

void segment_schedule::fill(segment_bundle& bundle, std::size_t first, std::size_t last) const {
  bundle.first_segment = first;
  bundle.begin = table_[first];
  bundle.cuts[0] = 0;
  if (table_.offsets == nullptr) return fill_with_rows(bundle, table_.row_length, last - first);
  with_offsets(table_, [&](auto offset_at) { fill_from_offsets(bundle, offset_at, last - first); });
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
