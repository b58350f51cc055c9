// Which of Thrust's calls mean something that muster does.
#pragma once

#include <thrust/functional.h>

#include <cstddef>
#include <cuda/std/functional>
#include <functional>
#include <type_traits>

#include <muster/by.hpp>
#include <muster/detail/thrust/iterators.cuh>

namespace muster::detail {

/// Whether `Operation` is Thrust's or the standard library's function object for `T`, or for any type.
template <class Operation, class T, template <class> class Cuda, template <class> class Standard>
inline constexpr bool is_operation =
    std::is_same_v<Operation, Cuda<T>> || std::is_same_v<Operation, Cuda<void>> ||
    std::is_same_v<Operation, Standard<T>> || std::is_same_v<Operation, Standard<void>>;

template <class Operation, class T>
inline constexpr bool is_less = is_operation<Operation, T, ::cuda::std::less, std::less>;
template <class Operation, class T>
inline constexpr bool is_greater = is_operation<Operation, T, ::cuda::std::greater, std::greater>;
template <class Operation, class T>
inline constexpr bool is_plus = is_operation<Operation, T, ::cuda::std::plus, std::plus>;
template <class Operation, class T>
inline constexpr bool is_multiplies = is_operation<Operation, T, ::cuda::std::multiplies, std::multiplies>;

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;
/// Types whose `<` no program can have changed.
template <class T>
inline constexpr bool is_number = std::is_integral_v<T> || is_wide_integer<T> || is_real<T> ||
                                  std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

/// Of a contiguous iterator, or a zip of them.
template <class Iterator>
struct stored_iterator {
  static constexpr int columns = 1;
  static constexpr bool is_movable = [] {
    if constexpr (thrust::is_contiguous_iterator_v<Iterator>) {
      return is_record<iterator_value_t<Iterator>>::value;
    } else {
      return false;
    }
  }();
  static constexpr bool are_numbers = is_number<iterator_value_t<Iterator>>;
};
template <class... Iterators>
struct stored_iterator<thrust::zip_iterator<::cuda::std::tuple<Iterators...>>> {
  static constexpr int columns = (0 + ... + stored_iterator<Iterators>::columns);
  static constexpr bool is_movable =
      ((stored_iterator<Iterators>::is_movable && !is_zip_iterator<Iterators>) && ...);
  static constexpr bool are_numbers = (stored_iterator<Iterators>::are_numbers && ...);
};

template <class Key>
inline constexpr bool names_column = false;
template <std::size_t Number, class Inner>
inline constexpr bool names_column<column_key<Number, Inner>> = true;
template <class Key>
inline constexpr bool names_column<descending_key<Key>> = names_column<Key>;
template <class Key>
inline constexpr bool names_column<low_bits_key<Key>> = names_column<Key>;

inline namespace MUSTER_DIALECT {

/// Thrust has taken the function for the GPU, so it need not be declared for it.
template <class Key>
auto for_device(Key const& key) {
  if constexpr (is_stored_key<Key> || names_column<Key>) {
    return key;
  } else {
    return muster::device_key(key);
  }
}
template <class Function, declared_for Where>
auto for_device(declared_function<Function, Where> const& key) {
  return key;
}
template <class Key>
auto for_device(low_bits_key<Key> const& key);
template <class Key>
auto for_device(descending_key<Key> const& key) {
  return muster::descending(detail::for_device(key.key));
}
template <class Key>
auto for_device(low_bits_key<Key> const& key) {
  return muster::low_bits(detail::for_device(key.key), key.bits);
}

template <class Key>
inline constexpr bool has_known_type = !hides_return_type<Key> && !std::is_member_function_pointer_v<Key>;
template <class Key>
inline constexpr bool has_known_type<descending_key<Key>> = has_known_type<Key>;
template <class Key>
inline constexpr bool has_known_type<low_bits_key<Key>> = has_known_type<Key>;

/// Whether the comparator is the order of some keys.
template <class Iterator, class Compare>
inline constexpr bool is_key_order =
    stored_iterator<Iterator>::are_numbers &&
    (is_less<Compare, iterator_value_t<Iterator>> || is_greater<Compare, iterator_value_t<Iterator>>);
/// To a comparator, a zip's record is a tuple, and a column is an element of any tuple.
template <class Iterator, class Numbers, class... Keys>
inline constexpr bool is_key_order<Iterator, comparator<Numbers, Keys...>> =
    ((has_known_type<Keys> && names_column<Keys> == is_zip_iterator<Iterator>) && ...);

template <class Keys, class Compare, class... Values>
inline constexpr bool can_sort =
    is_key_order<Keys, Compare> &&
    (stored_iterator<Keys>::is_movable && ... && stored_iterator<Values>::is_movable) &&
    (stored_iterator<Keys>::columns + ... + stored_iterator<Values>::columns) <= table::most_columns;

template <class Iterator, class Compare, class T = iterator_value_t<Iterator>>
inline constexpr bool can_search = is_number<T> && (is_less<Compare, T> || is_greater<Compare, T>);

/// `plus<T>` converts each term to `T`. The form for any type would add wider terms as they are.
template <class T, class Plus, class Iterator, class Function>
constexpr bool can_sum() {
  if constexpr (!is_real<T> || !is_plus<Plus, T>) {
    return false;
  } else if constexpr (std::is_same_v<Plus, ::cuda::std::plus<T>> || std::is_same_v<Plus, std::plus<T>>) {
    return true;
  } else if constexpr (hides_return_type<Function> ||
                       !std::is_invocable_v<Function&, iterator_value_t<Iterator>&>) {
    return false;
  } else {
    using term = std::decay_t<std::invoke_result_t<Function&, iterator_value_t<Iterator>&>>;
    return std::is_same_v<term, T> || std::is_same_v<term, float>;
  }
}

template <class T, class A, class B, class Plus, class Multiplies>
inline constexpr bool can_dot =
    is_real<T> && is_plus<Plus, T> && is_multiplies<Multiplies, T> && thrust::is_contiguous_iterator_v<A> &&
    thrust::is_contiguous_iterator_v<B> && std::is_same_v<iterator_value_t<A>, T> &&
    std::is_same_v<iterator_value_t<B>, T>;

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
