// Sharing out segments among threads.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/parallel.hpp"
#include "core/segments.hpp"

namespace muster::cpu_backend {

/// Tiny segments that follow one another. Setting out on one would cost more than its work, so their keys are
/// read and encoded together.
struct segment_bundle {
  static constexpr std::size_t longest_segment = 64;
  static constexpr std::size_t most = 512;  // elements, and segments

  /// Rows are reduced this many at a time, one in each lane of a vector.
  static constexpr std::size_t row_lanes = most / longest_segment;

  std::size_t first_segment = 0;
  std::size_t begin = 0;
  std::size_t count = 0;
  std::size_t longest = 0;
  bool fills_row_lanes = false;  // all are the longest, and their count is a multiple of `row_lanes`
  std::array<std::uint16_t, most + 1> cuts;  // from `begin`, one more than `count`

  [[nodiscard]] std::size_t elements() const { return cuts[count]; }

  /// Calls `visit(segment, from, to)`, with positions that count from `begin`.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t s = 0; s < count; ++s)
      visit(first_segment + s, std::size_t{cuts[s]}, std::size_t{cuts[s + 1]});
  }
};

/// Sorts segments into the short, each of which one thread takes, in a bundle if it is tiny, and the long,
/// each of which takes all threads.
class segment_schedule {
 public:
  /// A segment above `most_for_one_thread` is long even if there are many such.
  explicit segment_schedule(core::segment_table const& table, std::size_t most_for_one_thread = no_limit);

  /// If not, nothing else here may be used.
  [[nodiscard]] bool is_sound() const { return is_sound_; }
  [[nodiscard]] std::size_t threads() const { return threads_; }
  [[nodiscard]] std::size_t longest_short() const { return longest_short_; }
  [[nodiscard]] std::vector<std::size_t> const& long_segments() const { return long_segments_; }

  /// Calls `together(thread, bundle)` for the tiny ones, and `alone(thread, segment, begin, end)` for the
  /// rest.
  template <class Together, class Alone>
  void for_each_short(Together const& together, Alone const& alone) const {
    std::size_t const tasks = threads_ > 1 ? 8 * threads_ : 1;
    core::run_tasks(threads_, tasks, [&](std::size_t thread, std::size_t task) {
      segment_bundle bundle;
      for (std::size_t segment = first_of(task, tasks), last = first_of(task + 1, tasks); segment < last;
           segment += std::max<std::size_t>(bundle.count, 1)) {
        fill(bundle, segment, last);
        if (bundle.count > 0) {
          together(thread, bundle);
        } else if (std::size_t const end = table_[segment + 1]; end - bundle.begin <= longest_short_) {
          alone(thread, segment, bundle.begin, end);
        }
      }
    });
  }

 private:
  static constexpr std::size_t no_limit = ~std::size_t{0};

  void survey_offsets(std::size_t most_short);
  /// Takes as many of the segments `[first, last)` as can be bundled, which may be none. `bundle` is
  /// new, or holds those before `first`.
  void fill(segment_bundle& bundle, std::size_t first, std::size_t last) const;
  [[nodiscard]] std::size_t first_of(std::size_t task, std::size_t tasks) const;

  core::segment_table table_;
  std::size_t threads_;
  bool is_sound_ = true;
  std::size_t longest_short_ = 0;
  std::vector<std::size_t> long_segments_;
};

}  // namespace muster::cpu_backend
