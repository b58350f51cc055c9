#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>

namespace muster {
namespace detail {

template <class T>
struct total_of {
  static_assert(!std::is_enum_v<T> && !array_traits<T>::is_array,
                "muster sums numbers, not enums or arrays.");
  using integer = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  using type = std::conditional_t<std::is_integral_v<T>, integer,
                                  std::conditional_t<std::is_same_v<T, double>, double, float>>;
};

}  // namespace detail

/// What values of type `T` sum to: `float` for 16-bit floats, and 64 bits for integers.
template <class T>
using sum_t = typename detail::total_of<T>::type;

namespace detail {

/// Two flags for infinities, then base-2^32 digits that span the total's range and 64 bits more.
template <class Total>
inline constexpr std::size_t sum_words = 2 + (std::is_integral_v<Total> ? 4 : (sizeof(Total) == 4 ? 11 : 68));

MUSTER_API void add_value(scalar type, void const* value, std::int64_t* words) noexcept;
MUSTER_API void add_range(call const& call, range const& input, key const& key, std::int64_t* words);
MUSTER_API void add_sum(scalar type, std::int64_t const* other, std::int64_t* words) noexcept;
MUSTER_API void round_sum(scalar type, std::int64_t const* words, void* total);

inline namespace MUSTER_DIALECT {

template <class Range, class Key>
struct summand {
  using traits = range_key<Range const, Key>;
  using type = typename traits::value;
  static_assert(!traits::changes_order,
                "muster: descending and low_bits name an order, which a sum has not.");
};

}  // namespace MUSTER_DIALECT
}  // namespace detail

/// A running sum that never rounds, of up to 2^63 values. Neither the order of additions and merges nor the
/// processor that made them can change `value()`. It is trivially copyable, so it can be sent as bytes.
template <class T>
class exact_sum {
 public:
  void add(T value) noexcept { detail::add_value(type, &value, words_.data()); }

  /// Adds the keys of a host or device range, and waits for that. If it throws, the sum is unchanged.
  // The `Summand` parameter carries the dialect into the function's symbol, as a namespace does elsewhere.
  template <class Range, class Key = detail::whole_element, class Summand = detail::summand<Range, Key>>
  void add(policy const& where, Range const& input, Key key = {}) {
    static_assert(std::is_same_v<typename Summand::type, T>,
                  "muster::exact_sum<T> adds values of type T alone.");
    detail::add_range({"muster::sum", where}, detail::describe_input(input), Summand::traits::describe(key),
                      words_.data());
  }

  template <class Range, class Key = detail::whole_element, class = detail::element_t<Range const>,
            class = detail::summand<Range, Key>>
  void add(Range const& input, Key key = {}) {
    add(automatic, input, key);
  }

  exact_sum& operator+=(exact_sum const& other) noexcept {
    detail::add_sum(type, other.words_.data(), words_.data());
    return *this;
  }

  /// The sum, rounded once to nearest even. Throws `std::overflow_error` if an integer sum does not fit.
  [[nodiscard]] sum_t<T> value() const {
    sum_t<T> total{};
    detail::round_sum(type, words_.data(), &total);
    return total;
  }

 private:
  static constexpr detail::scalar type = detail::scalar_of<T>();
  std::array<std::int64_t, detail::sum_words<sum_t<T>>> words_{};
};

}  // namespace muster
