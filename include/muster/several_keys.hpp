// `minmax` and `sum` of several keys in one read of the records: a bounding box, a momentum. The answers come
// as a `std::array` if they have one type, and otherwise as a `std::tuple`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

#include <muster/extremes.hpp>
#include <muster/sum.hpp>

namespace muster {
namespace detail {

/// Has room for the bounds or the sum of any scalar.
using any_result = result<std::array<std::uint64_t, 2>>;

template <class First, class... Rest>
struct answers {
  static constexpr bool are_alike = (std::is_same_v<First, Rest> && ...);
  using type =
      std::conditional_t<are_alike, std::array<First, 1 + sizeof...(Rest)>, std::tuple<First, Rest...>>;

  template <class Destination>
  static result_slot describe(Destination& destination) {
    static_assert(are_alike,
                  "muster: an _into call of several keys writes a range of results, so they need one type.");
    return describe_result<First>(destination);
  }

  static type read(any_result const* results) { return read(results, std::index_sequence_for<Rest...>{}); }

 private:
  template <class T>
  static T value_in(any_result const& found) {
    bytes_of<T> value{};
    std::memcpy(value.bytes.data(), found.value.data(), sizeof(T));
    return value.get();
  }

  template <std::size_t... Index>
  static type read(any_result const* results, std::index_sequence<Index...> /*rest*/) {
    return {value_in<First>(results[0]), value_in<Rest>(results[1 + Index])...};
  }
};

inline namespace MUSTER_DIALECT {

template <class Range, class Key>
struct bounded {
  using type = typename range_key<Range const, Key>::value;
  static_assert(!array_traits<type>::is_array,
                "muster::bounds takes scalars, so name each element of an array.");
};

template <class Range, class... Keys>
using bounds_answers = answers<min_max<typename bounded<Range, Keys>::type>...>;
template <class Range, class... Keys>
using sums_answers = answers<sum_t<typename summand<Range, Keys>::type>...>;

template <class Range, class... Keys>
void bound_keys(call const& call, Range const& input, result_slot const& destination, Keys const&... keys) {
  auto const described = describe_keys<Range const>(keys...);
  find_extremes(call, describe_input(input), {described.data(), described.size()}, extreme::both, report::key,
                destination);
}

template <class Range, class... Keys>
void sum_keys(call const& call, Range const& input, result_slot const& destination, Keys const&... keys) {
  auto const described = describe_keys<Range const>(keys...);
  detail::write_sums(call, describe_input(input), {described.data(), described.size()}, destination);
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

inline namespace MUSTER_DIALECT {

/// A `min_max` for each key, in a `std::optional` that is empty if the input is.
template <class Range, class... Keys>
[[nodiscard]] auto bounds(policy const& where, Range const& input, Keys... keys) {
  using answers = detail::bounds_answers<Range, Keys...>;
  std::array<detail::any_result, sizeof...(Keys)> found{};
  detail::bound_keys({"muster::bounds", where}, input,
                     detail::describe_result<decltype(found[0].value)>(found), keys...);
  return found[0].count > 0 ? std::optional(answers::read(found.data())) : std::nullopt;
}
MUSTER_POLICY_IS_OPTIONAL(bounds)

/// Writes a `result<min_max<K>>` for each key to a range of them.
template <class Range, class Destination, class... Keys>
void bounds_into(policy const& where, Range const& input, Destination&& destination, Keys... keys) {
  detail::bound_keys({"muster::bounds_into", where}, input,
                     detail::bounds_answers<Range, Keys...>::describe(destination), keys...);
}
MUSTER_POLICY_IS_OPTIONAL(bounds_into)

/// The exact sum of each key. Throws `std::overflow_error` if an integer sum does not fit.
template <class Range, class... Keys>
[[nodiscard]] auto sums(policy const& where, Range const& input, Keys... keys) {
  std::array<detail::any_result, sizeof...(Keys)> found{};
  detail::sum_keys({"muster::sums", where}, input, detail::describe_result<decltype(found[0].value)>(found),
                   keys...);
  for (detail::any_result const& each : found) {
    if (each.status == status::overflow)
      throw std::overflow_error("muster::sums: a sum does not fit in 64 bits");
  }
  return detail::sums_answers<Range, Keys...>::read(found.data());
}
MUSTER_POLICY_IS_OPTIONAL(sums)

/// Writes a `result<sum_t<K>>` for each key to a range of them.
template <class Range, class Destination, class... Keys>
void sums_into(policy const& where, Range const& input, Destination&& destination, Keys... keys) {
  detail::sum_keys({"muster::sums_into", where}, input,
                   detail::sums_answers<Range, Keys...>::describe(destination), keys...);
}
MUSTER_POLICY_IS_OPTIONAL(sums_into)

}  // namespace MUSTER_DIALECT
}  // namespace muster
