// The inputs, and how to tell a right answer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <muster/result.hpp>

namespace compare {

struct alignas(16) record {
  float key;
  std::uint32_t origin;
  std::array<std::uint64_t, 3> payload;
};

/// Where a sum or an argmax leaves its answer.
using answer = muster::result<float>;

template <class Input, class Output>
struct problem {
  std::string name;
  std::size_t outputs = 0;
  std::size_t traffic = 0;  // the fewest bytes that must be read and written
  std::vector<Input> input;
  std::vector<Input> trial;  // if not empty, answers are checked on this instead
  std::function<bool(Output const*)> is_right;
  std::function<double(Output const*)> error;  // relative, on `input`; only a sum has one

  [[nodiscard]] std::vector<Input> const& checked_input() const { return trial.empty() ? input : trial; }
};

problem<float, answer> sum_problem(std::size_t count);
problem<float, answer> argmax_problem(std::size_t count);
problem<record, record> sort_problem(std::size_t count);

/// To add `step` to every value.
problem<float, float> add_problem(std::size_t count, float step);

}  // namespace compare
