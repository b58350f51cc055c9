// Exact inner products: no product and no partial sum is rounded, only the total. The rules are those of a
// sum, and an infinity times zero is a NaN.
#pragma once

#include <type_traits>

#include <muster/exact_sum.hpp>
#include <muster/policy.hpp>
#include <muster/result.hpp>
#include <muster/zip.hpp>

namespace muster {
namespace detail {

/// `pairs` has two columns of `type`. A float `total` is added to, before the one rounding.
MUSTER_API void add_dot(call const& call, range const& pairs, scalar type, void* total);
MUSTER_API void write_dot(call const& call, range const& pairs, scalar type, result_slot const& destination);

template <class A, class B>
struct factors {
  using type = element_t<A const>;
  static_assert(std::is_same_v<type, element_t<B const>>, "muster::dot needs two ranges of one type.");
  static_assert(parts_of<type>::count == 1 && (sizeof(type) <= 4 || std::is_same_v<type, double>),
                "muster::dot takes real floats, and integers of up to 32 bits.");
};

}  // namespace detail

inline namespace MUSTER_DIALECT {

/// The sum of `a[i] * b[i]`, as `sum_t<T>`. Throws `std::overflow_error` if an integer sum does not fit.
template <class A, class B>
[[nodiscard]] auto dot(policy const& where, A const& a, B const& b) {
  using factor = typename detail::factors<A, B>::type;
  sum_t<factor> total{};
  detail::add_dot({"muster::dot", where}, muster::zip(a, b).describe(), detail::scalar_of<factor>(), &total);
  return total;
}
MUSTER_POLICY_IS_OPTIONAL(dot)

/// Writes a `result<sum_t<T>>`, as `sum_into` does.
template <class A, class B, class Destination>
void dot_into(policy const& where, A const& a, B const& b, Destination&& destination) {
  using factor = typename detail::factors<A, B>::type;
  detail::write_dot({"muster::dot_into", where}, muster::zip(a, b).describe(), detail::scalar_of<factor>(),
                    detail::describe_result<sum_t<factor>>(destination));
}
MUSTER_POLICY_IS_OPTIONAL(dot_into)

}  // namespace MUSTER_DIALECT
}  // namespace muster
