// Groups of keys that have slots. A counting sort brings each group's values together, and the keys need not
// move at all.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/host_buffer.hpp"
#include "cpu/group/runs.hpp"
#include "cpu/group/slots.hpp"

namespace muster::cpu_backend {

class dense_groups {
 public:
  /// Counts the records of each slot.
  explicit dense_groups(key_slots const& slots);

  /// As they will be once the values are sorted.
  [[nodiscard]] runs const& sorted_runs() const { return runs_; }

  /// Writes a member's values densely, in the order of their keys. Call it once.
  void sort_values(core::bound_key const& value, std::byte* sorted);
  void write_keys(std::byte* output) const { slots_.write_keys(used_slots_.data(), runs_.count, output); }

 private:
  static constexpr std::size_t padding = 32;  // keeps threads off each other's cache lines

  [[nodiscard]] std::uint32_t* cursors_of(std::size_t share) const {
    return &cursors_[share * (slots_.size() + padding)];
  }
  void count_records() const;
  void scan_counts();

  key_slots slots_;
  core::host_buffer<std::uint32_t> cursors_;     // by share and slot: first counts, and then where values go
  core::host_buffer<std::uint32_t> used_slots_;  // by group
  runs runs_;
};

}  // namespace muster::cpu_backend
