// Maxima and minima. The first of equals wins, and -0 equals +0. If any key is NaN, the first NaN is both the
// maximum and the minimum. Empty input gives no value, or `status::empty` from an `_into` form.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>
#include <muster/result.hpp>

namespace muster {

template <class T>
struct indexed {
  std::size_t index;
  T value;
};

template <class T>
struct min_max {
  T min;
  T max;
};

namespace detail {

enum class extreme : std::uint8_t { min, max, both };
enum class report : std::uint8_t { key, record };

/// Writes a result for each key.
MUSTER_API void find_extremes(call const& call, range const& input, span<key const> keys, extreme which,
                              report what, result_slot const& destination);

inline namespace MUSTER_DIALECT {

template <extreme Which, report What, class Range, class Key>
struct extreme_call {
  using record = element_t<Range const>;
  using traits = range_key<Range const, Key>;
  using one = returnable_t<std::conditional_t<What == report::key, typename traits::value, record>>;
  using value = std::conditional_t<Which == extreme::both, min_max<one>, one>;

  static_assert(require_extreme<typename traits::value>());

  template <class Destination>
  static void into(call const& call, Range const& input, Destination& destination, Key const& key) {
    detail::key const described = traits::describe(key);
    find_extremes(call, describe_input(input), {&described, 1}, Which, What,
                  describe_result<value>(destination));
  }

  static std::optional<indexed<value>> with_index(call const& call, Range const& input, Key const& key) {
    bytes_of<result<value>> found{};
    result<value>* const destination = found.address();
    into(call, input, destination, key);
    if (found.get().count == 0) return std::nullopt;
    return indexed<value>{found.get().index, found.get().value};
  }

  static std::optional<value> alone(call const& call, Range const& input, Key const& key) {
    if (auto const found = with_index(call, input, key)) return found->value;
    return std::nullopt;
  }
};

}  // namespace MUSTER_DIALECT
}  // namespace detail

// Defines `name([policy,] input [, key])` and `name_into([policy,] input, destination [, key])`. The
// destination is a `muster::result`, a pointer to one or a range that starts with one, in host or device
// memory.
#define MUSTER_EXTREME(name, which, what, form)                                                        \
  template <class Range, class Key = detail::whole_element>                                            \
  [[nodiscard]] auto name(policy const& where, Range const& input, Key key = {}) {                     \
    return detail::extreme_call<detail::extreme::which, detail::report::what, Range, Key>::form(       \
        {"muster::" #name, where}, input, key);                                                        \
  }                                                                                                    \
  MUSTER_POLICY_IS_OPTIONAL(name)                                                                      \
  template <class Range, class Destination, class Key = detail::whole_element>                         \
  void name##_into(policy const& where, Range const& input, Destination&& destination, Key key = {}) { \
    detail::extreme_call<detail::extreme::which, detail::report::what, Range, Key>::into(              \
        {"muster::" #name "_into", where}, input, destination, key);                                   \
  }                                                                                                    \
  MUSTER_POLICY_IS_OPTIONAL(name##_into)

inline namespace MUSTER_DIALECT {

/// The extreme key, as `std::optional<K>`. The `_into` forms write a `result<K>`.
MUSTER_EXTREME(max, max, key, alone)
MUSTER_EXTREME(min, min, key, alone)

/// The extreme key and its position, as `std::optional<indexed<K>>`. The `_into` forms write a `result<K>`.
MUSTER_EXTREME(argmax, max, key, with_index)
MUSTER_EXTREME(argmin, min, key, with_index)

/// The record with the extreme key, as `std::optional<Record>`. The `_into` forms write a `result<Record>`.
MUSTER_EXTREME(max_by, max, record, alone)
MUSTER_EXTREME(min_by, min, record, alone)

/// Both extreme keys in one read, as `std::optional<min_max<K>>`. The `_into` form writes a
/// `result<min_max<K>>`.
MUSTER_EXTREME(minmax, both, key, alone)

}  // namespace MUSTER_DIALECT

#undef MUSTER_EXTREME

}  // namespace muster
