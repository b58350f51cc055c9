// Groups of integer keys that lie in a narrow range. A counting sort brings each group's values together,
// and the keys need not move at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/data.hpp"
#include "core/host_buffer.hpp"
#include "cpu/group/runs.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {

/// A slot is a code, less the lowest.
class dense_groups {
 public:
  /// Counts the records of each slot, unless the member key is of another kind.
  static std::optional<dense_groups> of(core::bound_key const& key);

  /// As they will be once the values are sorted.
  [[nodiscard]] runs const& sorted_runs() const { return runs_; }

  /// Writes a member's values densely, in the order of their keys. Call it once.
  void sort_values(core::bound_key const& value, std::byte* sorted) const;
  void write_keys(std::byte* output) const;

 private:
  static constexpr std::size_t padding = 32;  // keeps threads off each other's cache lines

  dense_groups(core::bound_key const& key, code_range range);

  [[nodiscard]] std::uint32_t* cursors_of(std::size_t share) const {
    return &cursors_[share * (slots_ + padding)];
  }
  /// Calls `visit(cursors, slot_at, begin, end)` for each share of the records, on all threads.
  template <class Visit>
  void for_each_share(Visit visit) const;
  void count_records() const;
  void scan_counts();

  core::bound_key key_;
  std::uint64_t lowest_;
  std::size_t slots_;
  std::size_t shares_;
  core::host_buffer<std::uint32_t> cursors_;     // by share and slot: first counts, and then where values go
  core::host_buffer<std::uint32_t> used_slots_;  // by group
  runs runs_;
};

}  // namespace muster::cpu_backend
