// One answer for each distinct key, with the records in any order. Keys are equal when a sort finds them so.
// Groups come in the key's order, each with the key of its first record. The outputs may overlap nothing
// else.
#pragma once

#include <cstddef>

#include <muster/detail/aggregate.hpp>
#include <muster/policy.hpp>
#include <muster/result.hpp>

namespace muster {
namespace detail {

/// With no `destination`, it waits, and returns the number of groups or throws.
MUSTER_API std::size_t reduce_groups(call const& call, range const& input, key const& group_key,
                                     range const& group_keys, aggregation const& wanted,
                                     result_slot const* destination);

inline namespace MUSTER_DIALECT {

template <aggregate What, class Input, class GroupKeys, class Output, class Key, class Value>
std::size_t reduce_by_key(call const& call, Input const& input, GroupKeys& group_keys, Output& output,
                          Key const& key, Value const& value, result_slot const* destination) {
  using traits = range_key<Input const, Key>;
  static_assert(require_holder<element_t<GroupKeys>, typename traits::value>());
  return reduce_groups(call, describe_input(input), traits::describe(key), describe_output(group_keys),
                       describe_aggregation<What, Input>(output, value), destination);
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

// Defines `name([policy,] input, group_keys, output, key, value)`, which returns the number of groups, and
// `name_into([policy,] input, group_keys, output, destination, key, value)`, which writes it to a
// `result<std::size_t>`. If an output has too little room, neither changes: the first form throws
// `std::invalid_argument`, and the second reports `status::output_too_short`.
#define MUSTER_BY_KEY(name, what)                                                                        \
  template <class Input, class GroupKeys, class Output, class Key, class Value>                          \
  std::size_t name(policy const& where, Input const& input, GroupKeys&& group_keys, Output&& output,     \
                   Key key, Value value) {                                                               \
    return detail::reduce_by_key<detail::aggregate::what>({"muster::" #name, where}, input, group_keys,  \
                                                          output, key, value, nullptr);                  \
  }                                                                                                      \
  MUSTER_POLICY_IS_OPTIONAL(name)                                                                        \
  template <class Input, class GroupKeys, class Output, class Destination, class Key, class Value>       \
  void name##_into(policy const& where, Input const& input, GroupKeys&& group_keys, Output&& output,     \
                   Destination&& destination, Key key, Value value) {                                    \
    detail::result_slot const slot = detail::describe_result<std::size_t>(destination);                  \
    detail::reduce_by_key<detail::aggregate::what>({"muster::" #name "_into", where}, input, group_keys, \
                                                   output, key, value, &slot);                           \
  }                                                                                                      \
  MUSTER_POLICY_IS_OPTIONAL(name##_into)

inline namespace MUSTER_DIALECT {

/// Exact sums, as `sum_t<V>`. An integer sum that does not fit is written as `no_sum`, and the call throws
/// `std::overflow_error` or reports `status::overflow`.
MUSTER_BY_KEY(sum_by_key, sum)

MUSTER_BY_KEY(max_by_key, max)
MUSTER_BY_KEY(min_by_key, min)

/// How many records have each key, as 32-bit or 64-bit integers.
template <class Input, class GroupKeys, class Counts, class Key = detail::whole_element>
std::size_t count_by_key(policy const& where, Input const& input, GroupKeys&& group_keys, Counts&& counts,
                         Key key = {}) {
  return detail::reduce_by_key<detail::aggregate::count>({"muster::count_by_key", where}, input, group_keys,
                                                         counts, key, key, nullptr);
}
MUSTER_POLICY_IS_OPTIONAL(count_by_key)

template <class Input, class GroupKeys, class Counts, class Destination, class Key = detail::whole_element>
void count_by_key_into(policy const& where, Input const& input, GroupKeys&& group_keys, Counts&& counts,
                       Destination&& destination, Key key = {}) {
  detail::result_slot const slot = detail::describe_result<std::size_t>(destination);
  detail::reduce_by_key<detail::aggregate::count>({"muster::count_by_key_into", where}, input, group_keys,
                                                  counts, key, key, &slot);
}
MUSTER_POLICY_IS_OPTIONAL(count_by_key_into)

}  // namespace MUSTER_DIALECT

#undef MUSTER_BY_KEY

}  // namespace muster
