// One random call, with what each of its arrays must hold afterwards. Layouts vary at run time, so calls are
// made through the plain descriptions to which the public templates reduce them.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "properties/table.hpp"

namespace muster::test {

struct operand {
  blob before;
  blob after;
  std::size_t element_size;
  std::size_t misalignment;
};

struct trial {
  std::string description;
  std::vector<operand> operands;
  std::function<void(detail::call const&, std::vector<detail::range> const&)> call;
  bool overflows = false;  // so that a call which waits throws
};

inline constexpr std::size_t trial_kinds = 10;

/// The seed also decides the kind, in turn. `count` overrides the random one, unless it is zero.
trial make_trial(std::uint64_t seed, std::size_t count = 0);

/// A trial's arrays in host or device memory, one after another between guards.
class trial_memory {
 public:
  /// `arena` is reused, and grows as needed. It is null for host memory.
  trial_memory(trial const& task, device_array<std::byte>* arena);

  void load();
  /// Makes the call, and swallows an overflow that is due.
  void call(policy const& where) const;
  [[nodiscard]] testing::AssertionResult holds(blob operand::* expected) const;

 private:
  [[nodiscard]] blob image(blob operand::* contents) const;

  trial const& task_;
  std::vector<std::size_t> offsets_;
  std::size_t size_ = 0;
  blob host_;
  std::byte* base_;
  std::vector<detail::range> ranges_;
};

}  // namespace muster::test
