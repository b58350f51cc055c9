// What segments and groups can be reduced to, and the output that each takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/exact_sum.hpp>

namespace muster::detail {

enum class aggregate : std::uint8_t { sum, min, max, argmin, argmax, count };

struct aggregation {
  aggregate what;
  key value;
  range output;
  std::size_t largest_index = 0;  // for an output of indices or counts
};

inline namespace MUSTER_DIALECT {

template <aggregate What, class Input, class Output, class Key>
aggregation describe_aggregation(Output& output, Key const& key) {
  using traits = range_key<Input const, Key>;
  using written = element_t<Output>;
  aggregation described{What, traits::describe(key), describe_output(output)};
  if constexpr (What == aggregate::sum) {
    static_assert(std::is_same_v<written, sum_t<typename summand<Input, Key>::type>>,
                  "muster: sums go to a range of muster::sum_t of the key, which has 64 bits for integers.");
  } else if constexpr (What == aggregate::min || What == aggregate::max) {
    static_assert(require_holder<written, typename traits::value>() &&
                  require_extreme<typename traits::value>());
  } else {
    static_assert(require_index<written>() &&
                  (What == aggregate::count || require_extreme<typename traits::value>()));
    described.largest_index = std::numeric_limits<written>::max();
  }
  return described;
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
