// Sharing out segments among threads.
#pragma once

#include <cstddef>
#include <vector>

#include "core/parallel.hpp"
#include "core/segments.hpp"

namespace muster::cpu_backend {

/// Sorts segments into the short, each of which one thread takes, and the long, each of which takes all
/// threads.
class segment_schedule {
 public:
  /// A segment above `most_for_one_thread` is long even if there are many such.
  explicit segment_schedule(core::segment_table const& table, std::size_t most_for_one_thread = no_limit);

  /// If not, nothing else here may be used.
  [[nodiscard]] bool is_sound() const { return is_sound_; }
  [[nodiscard]] std::size_t threads() const { return threads_; }
  [[nodiscard]] std::size_t longest_short() const { return longest_short_; }
  [[nodiscard]] std::vector<std::size_t> const& long_segments() const { return long_segments_; }

  /// Calls `work(thread, segment, begin, end)`.
  template <class Work>
  void for_each_short(Work const& work) const {
    std::size_t const tasks = threads_ > 1 ? 8 * threads_ : 1;
    core::run_tasks(threads_, tasks, [&](std::size_t thread, std::size_t task) {
      core::segment_table const table = table_;
      for (std::size_t segment = first_of(task, tasks), last = first_of(task + 1, tasks); segment < last;
           ++segment) {
        std::size_t const begin = table[segment];
        std::size_t const end = table[segment + 1];
        if (end - begin <= longest_short_) work(thread, segment, begin, end);
      }
    });
  }

 private:
  static constexpr std::size_t no_limit = ~std::size_t{0};

  [[nodiscard]] std::size_t first_of(std::size_t task, std::size_t tasks) const;

  core::segment_table table_;
  std::size_t threads_;
  bool is_sound_ = true;
  std::size_t longest_short_ = 0;
  std::vector<std::size_t> long_segments_;
};

}  // namespace muster::cpu_backend
