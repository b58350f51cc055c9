#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>

namespace muster {
namespace detail {

MUSTER_API void gather(call const& call, range const& order, std::size_t largest_index, range const& input,
                       range const& output);

}  // namespace detail

inline namespace MUSTER_DIALECT {

/// Sets `output[i]` to `input[order[i]]` for each index of `order`, which may have any length and may repeat.
/// The output may overlap nothing else. An index out of range leaves its element as it was, and the call then
/// throws `std::invalid_argument`, or leaves that to `muster::wait` if it is only queued.
template <class Order, class Input, class Output>
void gather(policy const& where, Order const& order, Input const& input, Output&& output) {
  using index = detail::element_t<Order const>;
  static_assert(detail::require_index<index>());
  static_assert(std::is_same_v<detail::element_t<Input const>, detail::element_t<Output>>,
                "muster::gather needs an output of the input's element type.");
  detail::gather({"muster::gather", where}, detail::describe_input(order), std::numeric_limits<index>::max(),
                 detail::describe_input(input), detail::describe_output(output));
}
MUSTER_POLICY_IS_OPTIONAL(gather)

}  // namespace MUSTER_DIALECT
}  // namespace muster
