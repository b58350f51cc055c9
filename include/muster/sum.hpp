// Exact sums. A float sum is the true sum rounded once to nearest even, with no overflow on the way. A NaN,
// or both infinities, gives the default quiet NaN. A sum of zero is +0, also for empty input.
#pragma once

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/exact_sum.hpp>
#include <muster/policy.hpp>
#include <muster/result.hpp>

namespace muster {
namespace detail {

/// Writes a result for each key.
MUSTER_API void write_sums(call const& call, range const& input, span<key const> keys,
                           result_slot const& destination);

}  // namespace detail

inline namespace MUSTER_DIALECT {

/// The sum of the keys, as `sum_t<K>`. Throws `std::overflow_error` if an integer sum does not fit.
template <class Range, class Key = detail::whole_element>
[[nodiscard]] auto sum(policy const& where, Range const& input, Key key = {}) {
  exact_sum<typename detail::summand<Range, Key>::type> total;
  total.add(where, input, key);
  return total.value();
}
MUSTER_POLICY_IS_OPTIONAL(sum)

/// Writes a `result<sum_t<K>>`, with `status::overflow` if an integer sum does not fit. The destination is a
/// result, a pointer to one or a range that starts with one, in host or device memory.
template <class Range, class Destination, class Key = detail::whole_element>
void sum_into(policy const& where, Range const& input, Destination&& destination, Key key = {}) {
  using summand = detail::summand<Range, Key>;
  detail::key const described = summand::traits::describe(key);
  detail::write_sums({"muster::sum_into", where}, detail::describe_input(input), {&described, 1},
                     detail::describe_result<sum_t<typename summand::type>>(destination));
}
MUSTER_POLICY_IS_OPTIONAL(sum_into)

}  // namespace MUSTER_DIALECT
}  // namespace muster
