#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <string>

#include <muster/handwritten.hpp>

#include "support/gpu.hpp"
#include "support/inputs.hpp"

namespace muster::test {

/// Runs each test once for each kernel of a family.
template <class Function>
class each_rung : public gpu_test, public testing::WithParamInterface<handwritten::rung<Function>> {
 public:
  static std::string name_of(testing::TestParamInfo<handwritten::rung<Function>> const& info) {
    std::string name = info.param.idea;
    std::replace(name.begin(), name.end(), ' ', '_');
    return name;
  }
};

#define MUSTER_RUN_EACH_RUNG(suite, ladder) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(handwritten::ladder), suite::name_of)

/// Calls `check(kind, count)` for all of the library's test inputs.
template <class Check>
void for_each_input(Check check) {
  for (pattern const kind : all_patterns) {
    for (std::size_t const count : interesting_sizes) {
      SCOPED_TRACE(testing::Message() << count << " elements, pattern " << static_cast<int>(kind));
      check(kind, count);
    }
  }
}

}  // namespace muster::test
