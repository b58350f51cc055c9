// The right answers, by the plainest means and with none of the library's code.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#ifdef MUSTER_WITH_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
// NOLINTBEGIN(bugprone-reserved-identifier): stand-ins for CUDA's types
struct __half {
  std::uint16_t bits;
};
struct __nv_bfloat16 {
  std::uint16_t bits;
};
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace muster::test {

template <class T>
inline constexpr int fraction_bits = std::is_same_v<T, double>          ? 52
                                     : std::is_same_v<T, float>         ? 23
                                     : std::is_same_v<T, __half>        ? 10
                                     : std::is_same_v<T, __nv_bfloat16> ? 7
                                                                        : 0;
template <class T>
inline constexpr bool is_float = fraction_bits<T> != 0;

/// The value as a built-in number.
template <class T>
auto number(T value) {
  if constexpr (is_float<T> && sizeof(T) == 2) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    constexpr int one = 1 << fraction_bits<T>;
    constexpr int top = 0x7fff / one;
    int const exponent = (bits & 0x7fff) / one;
    int const fraction = bits % one;
    float size = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? one : 0)),
                            std::max(exponent, 1) - top / 2 - fraction_bits<T>);
    if (exponent == top) size = fraction == 0 ? INFINITY : NAN;
    return bits >= 0x8000 ? -size : size;
  } else {
    return value;
  }
}

template <class T>
bool is_nan(T value) {
  if constexpr (is_float<T>) return std::isnan(number(value));
  return false;
}

template <class T>
bool precedes(T a, T b) {
  return !is_nan(a) && (is_nan(b) || number(a) < number(b));
}

/// The stable order of `count` items, of which `before(i, j)` compares two.
template <class Before>
std::vector<std::uint32_t> stable_order(std::size_t count, Before before) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), before);
  return order;
}

template <class T>
std::vector<std::uint32_t> stable_order(std::vector<T> const& keys, bool descending = false) {
  std::vector<decltype(number(T{}))> numbers(keys.size());
  std::transform(keys.begin(), keys.end(), numbers.begin(), number<T>);
  using compared = decltype(number(T{}));
  return stable_order(keys.size(), [&](std::size_t i, std::size_t j) {
    return descending ? precedes<compared>(numbers[j], numbers[i])
                      : precedes<compared>(numbers[i], numbers[j]);
  });
}

/// The same within each segment. Items outside all segments stay where they are.
template <class Before>
std::vector<std::uint32_t> stable_order_within(std::size_t count, std::vector<std::uint32_t> const& offsets,
                                               Before before) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1], before);
  return order;
}

template <class Record, class Index>
std::vector<Record> in_order(std::vector<Record> const& records, std::vector<Index> const& order) {
  std::vector<Record> arranged = records;
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::memcpy(static_cast<void*>(&arranged[i]), &records[static_cast<std::size_t>(order[i])],
                sizeof(Record));
  }
  return arranged;
}

/// The index of the first NaN, or else of the first maximum or minimum.
template <class T>
std::optional<std::size_t> extreme_index(std::vector<T> const& keys, bool minimum = false) {
  if (keys.empty()) return std::nullopt;
  auto found = std::find_if(keys.begin(), keys.end(), is_nan<T>);
  if (found == keys.end()) {
    found = minimum ? std::min_element(keys.begin(), keys.end(), precedes<T>)
                    : std::max_element(keys.begin(), keys.end(), precedes<T>);
  }
  return static_cast<std::size_t>(found - keys.begin());
}

/// A sum of doubles as a big integer, which the C library rounds from its hexadecimal digits.
class big_sum {
 public:
  void add(double value);
  [[nodiscard]] float to_float() const;
  [[nodiscard]] double to_double() const;

 private:
  [[nodiscard]] std::string text() const;

  static constexpr int lowest_exponent = -1128;
  std::vector<long long> nibbles_ = std::vector<long long>(560);
  double nonfinite_ = 0;
};

template <class T>
auto exact_total(std::vector<T> const& values) {
  big_sum sum;
  for (T const value : values) sum.add(number(value));
  if constexpr (std::is_same_v<T, double>) {
    return sum.to_double();
  } else {
    return sum.to_float();
  }
}

}  // namespace muster::test
