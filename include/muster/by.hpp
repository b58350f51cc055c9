// muster's order as an ordinary comparator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/portable/encoding.hpp>
#include <muster/detail/portable/formats.hpp>
#include <muster/keys.hpp>

namespace muster {
namespace detail {

/// Compares two records by one key. Each overload returns -1, 0 or 1.
struct key_comparison {
  int low_bits = 64;
  bool has_low_bits = false;

  template <class Value>
  MUSTER_HOST_DEVICE int of_values(void const* a, void const* b) const {
    using element = typename array_traits<Value>::element;
    constexpr std::size_t step = is_text<Value> ? 8 : sizeof(element);
    auto const code = [&](void const* value, std::size_t offset) {
      auto const* const bytes = static_cast<std::byte const*>(value);
      if constexpr (is_text<Value>) {
        return text_bits(bytes, offset, sizeof(Value) - offset < step ? sizeof(Value) - offset : step);
      } else if constexpr (is_wide_integer<Value>) {
        return load_unaligned<Value>(bytes + offset);
      } else {
        using format = format_t<element>;
        auto const encode = has_low_bits ? unsigned_encoding(low_bits, false) : encoding_for<format>(false);
        return encode(load_unaligned<typename format::bits>(bytes + offset));
      }
    };
    for (std::size_t offset = 0; offset < sizeof(Value); offset += step) {
      if (auto const first = code(a, offset), second = code(b, offset); first != second)
        return first < second ? -1 : 1;
    }
    return 0;
  }

  MUSTER_ANY_SIDE
  template <class Key, class Record, class B>
  MUSTER_HOST_DEVICE int operator()(Key const& key, Record const& a, B const& other) const {
    Record const& b = other;
    if constexpr (std::is_same_v<Key, whole_element>) {
      return of_values<Record>(&a, &b);
    } else if constexpr (std::is_same_v<Key, element_key>) {
      using element = typename array_traits<Record>::element;
      return of_values<element>(reinterpret_cast<element const*>(&a) + key.index,
                                reinterpret_cast<element const*>(&b) + key.index);
    } else if constexpr (std::is_member_object_pointer_v<Key>) {
      return of_values<typename stored_key<Record, Key>::value>(&(a.*key), &(b.*key));
    } else if constexpr (std::is_member_function_pointer_v<Key>) {
      return (*this)(whole_element{}, (a.*key)(), (b.*key)());
    } else {
      return (*this)(whole_element{}, key(a), key(b));
    }
  }

  template <class Owner, class Value, class A, class B>
  MUSTER_HOST_DEVICE int operator()(member_key<Owner, Value> const& key, A const& a, B const& b) const {
    auto const address = [&](Owner const& owner) {
      return reinterpret_cast<std::byte const*>(&owner) + key.offset;
    };
    return of_values<std::remove_cv_t<Value>>(address(a), address(b));
  }

  MUSTER_ANY_SIDE
  template <std::size_t Number, class Inner, class A, class B>
  MUSTER_HOST_DEVICE int operator()(column_key<Number, Inner> const& key, A const& a, B const& b) const {
    using std::get;
    return (*this)(key.inner, get<Number>(a), get<Number>(b));
  }

  template <class Function, declared_for Where, class A, class B>
  MUSTER_HOST_DEVICE int operator()(declared_function<Function, Where> const& key, A const& a,
                                    B const& b) const {
    return (*this)(key.function, a, b);
  }

  template <class Key, class A, class B>
  MUSTER_HOST_DEVICE int operator()(descending_key<Key> const& key, A const& a, B const& b) const {
    return -(*this)(key.key, a, b);
  }

  template <class Key, class A, class B>
  MUSTER_HOST_DEVICE int operator()(low_bits_key<Key> const& key, A const& a, B const& b) const {
    return key_comparison{key.bits < 0 ? 0 : key.bits < low_bits ? key.bits : low_bits, true}(key.key, a, b);
  }
};

template <class Numbers, class... Keys>
struct comparator;

/// What `by` returns.
template <std::size_t... Number, class... Keys>
struct comparator<std::index_sequence<Number...>, Keys...> : numbered<Number, Keys>... {
  /// The types may differ, as where a zip iterator gives a tuple of references.
  template <class A, class B>
  MUSTER_HOST_DEVICE bool operator()(A const& a, B const& b) const {
    int order = 0;
    static_cast<void>((((order = key_comparison{}(numbered<Number, Keys>::value, a, b)) != 0) || ...));
    return order < 0;
  }

  /// Returns `use(keys...)`.
  template <class Use>
  auto with_keys(Use use) const {
    return use(numbered<Number, Keys>::value...);
  }
};

}  // namespace detail

/// A comparator with the order that `sort_by` gives by these keys, for `std::sort`, Thrust and their like. A
/// column is an element of a tuple.
template <class... Keys>
[[nodiscard]] auto by(Keys... keys) {
  if constexpr (sizeof...(Keys) == 0) {
    return detail::comparator<std::index_sequence<0>, detail::whole_element>{};
  } else {
    return detail::comparator<std::index_sequence_for<Keys...>, Keys...>{{keys}...};
  }
}

}  // namespace muster
