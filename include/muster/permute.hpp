#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>
#include <muster/span.hpp>

namespace muster {
namespace detail {

MUSTER_API void permute(call const& call, range const& order, std::size_t largest_index,
                        span<range const> arrays);

}  // namespace detail

inline namespace MUSTER_DIALECT {

/// Reorders each array in place: `array[i]` becomes the old `array[order[i]]`. All ranges have one length,
/// and none overlaps another. If `order` is no permutation, nothing changes, and the call throws
/// `std::invalid_argument`, or leaves that to `muster::wait` if it is only queued.
template <class Order, class... Ranges>
void permute(policy const& where, Order const& order, Ranges&&... arrays) {
  using index = detail::element_t<Order const>;
  static_assert(detail::require_index<index>());
  static_assert(sizeof...(Ranges) > 0, "muster::permute needs an order and at least one array.");
  std::array<detail::range, sizeof...(Ranges)> const described{detail::describe_output(arrays)...};
  detail::permute({"muster::permute", where}, detail::describe_input(order),
                  std::numeric_limits<index>::max(), {described.data(), described.size()});
}
MUSTER_POLICY_IS_OPTIONAL(permute)

}  // namespace MUSTER_DIALECT
}  // namespace muster
