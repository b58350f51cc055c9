// Stable sorts. Keys order as -inf < ... < -0 = +0 < ... < +inf < NaN, and all NaNs are equal. Equal keys
// keep their input order, descending too. Earlier keys count for more; with none, the element is the key.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>
#include <muster/span.hpp>

namespace muster {
namespace detail {

MUSTER_API void sort(call const& call, range const& input, range const& output, span<key const> keys);
MUSTER_API void argsort(call const& call, range const& input, range const& order, std::size_t largest_index,
                        span<key const> keys);

inline namespace MUSTER_DIALECT {

template <class Input, class Output, class... Keys>
void sort_ranges(call const& call, Input& input, Output& output, Keys const&... keys) {
  static_assert(std::is_same_v<element_t<Input>, element_t<Output>>,
                "muster::sort_into needs an output of the input's element type.");
  auto const described = describe_keys<Input>(keys...);
  detail::sort(call, describe_input(input), describe_output(output), {described.data(), described.size()});
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

inline namespace MUSTER_DIALECT {

/// Sorts `values` in place, ascending.
template <class Range>
void sort(policy const& where, Range&& values) {
  detail::sort_ranges({"muster::sort", where}, values, values);
}
MUSTER_POLICY_IS_OPTIONAL(sort)

/// Sorts `records` in place. Every byte of a record moves with it, padding included.
template <class Range, class... Keys>
void sort_by(policy const& where, Range&& records, Keys... keys) {
  detail::sort_ranges({"muster::sort_by", where}, records, records, keys...);
}
MUSTER_POLICY_IS_OPTIONAL(sort_by)

/// Writes the sorted `input` to the start of `output`, which may be the input itself but may not otherwise
/// overlap it.
template <class Input, class Output, class... Keys>
void sort_into(policy const& where, Input const& input, Output&& output, Keys... keys) {
  detail::sort_ranges({"muster::sort_into", where}, input, output, keys...);
}
MUSTER_POLICY_IS_OPTIONAL(sort_into)

/// Sets `order[i]` to the index of the record that sorts to position `i`. `order` may not overlap the input.
template <class Input, class Order, class... Keys>
void argsort(policy const& where, Input const& input, Order&& order, Keys... keys) {
  using index = detail::element_t<Order>;
  static_assert(detail::require_index<index>());
  auto const described = detail::describe_keys<Input const>(keys...);
  detail::argsort({"muster::argsort", where}, detail::describe_input(input), detail::describe_output(order),
                  std::numeric_limits<index>::max(), {described.data(), described.size()});
}
MUSTER_POLICY_IS_OPTIONAL(argsort)

}  // namespace MUSTER_DIALECT
}  // namespace muster
