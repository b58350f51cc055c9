// Turns each kind of key into a plain description.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <muster/detail/description.hpp>
#include <muster/detail/key_function.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/keys.hpp>

namespace muster::detail {

template <class T>
constexpr scalar scalar_of() {
  if constexpr (std::is_enum_v<T>) {
    return scalar_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return scalar::boolean;
  } else if constexpr (std::is_same_v<T, __half>) {
    return scalar::float16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return scalar::bfloat16;
  } else if constexpr (std::is_same_v<T, float>) {
    return scalar::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return scalar::float64;
  } else {
    static_assert(
        std::is_integral_v<T> && sizeof(T) <= 8,
        "muster: a key must be an integer of up to 64 bits, a bool, an enum, a float, a double, a __half, "
        "a __nv_bfloat16 or a fixed array of those; for a struct, name a member.");
    constexpr bool is_signed = std::is_signed_v<T>;
    if (sizeof(T) == 1) return is_signed ? scalar::int8 : scalar::uint8;
    if (sizeof(T) == 2) return is_signed ? scalar::int16 : scalar::uint16;
    if (sizeof(T) == 4) return is_signed ? scalar::int32 : scalar::uint32;
    return is_signed ? scalar::int64 : scalar::uint64;
  }
}

template <class Value>
inline constexpr bool is_text =
    array_traits<Value>::is_array && std::is_same_v<typename array_traits<Value>::element, char>;

/// C arrays cannot be returned, so they come back as `std::array`.
template <class T>
using returnable_t =
    std::conditional_t<std::is_array_v<T>, std::array<std::remove_extent_t<T>, std::extent_v<T>>, T>;

template <class Element, class Value>
constexpr bool require_holder() {
  static_assert(std::is_same_v<returnable_t<Element>, returnable_t<Value>>,
                "muster: this output takes keys, so it needs elements of the key's type.");
  return true;
}

template <class Value>
constexpr bool require_extreme() {
  static_assert(
      !array_traits<Value>::is_array || is_text<Value>,
      "muster: the extreme of an array of numbers would pass for a bounding box, so name one element.");
  return true;
}

template <class Value>
key key_at(std::size_t offset) {
  key described;
  described.type = is_text<Value> ? scalar::text : scalar_of<typename array_traits<Value>::element>();
  described.length = array_traits<Value>::length;
  described.offset = offset;
  return described;
}

inline namespace MUSTER_DIALECT {

template <class Record, class Function, declared_for Declared>
struct function_traits {
  using value = typename returned_by<Record, Function>::type;
  using space = execution_space<Function, Declared>;
  static constexpr bool changes_order = false;
  static constexpr bool runs_on_device = space::device;

  static key describe(Function const& function) {
    key described = key_at<value>(0);
    described.function = describe_function<Record, value, space>(function);
    return described;
  }
};

/// `value` is the key's type, and `describe` may keep a pointer to its argument.
template <class Record, class Key, class = void>
struct key_traits : function_traits<Record, Key, declared_for::nothing> {};

template <class Record, class Function, declared_for Declared>
struct key_traits<Record, declared_function<Function, Declared>>
    : function_traits<Record, Function, Declared> {
  static key describe(declared_function<Function, Declared> const& wrapper) {
    return function_traits<Record, Function, Declared>::describe(wrapper.function);
  }
};

template <class Value>
struct stored_traits {
  using value = std::remove_cv_t<Value>;
  static constexpr bool changes_order = false;
  static constexpr bool runs_on_device = true;
};

template <class Record>
struct key_traits<Record, whole_element> : stored_traits<Record> {
  static key describe(whole_element /*unused*/) { return key_at<Record>(0); }
};

template <class Record, class Owner, class Value>
struct key_traits<Record, member_key<Owner, Value>> : stored_traits<Value> {
  static key describe(member_key<Owner, Value> member) { return key_at<Value>(offset_in<Record>(member)); }
};

template <class Record, class Owner, class Value>
struct key_traits<Record, Value Owner::*, std::enable_if_t<!std::is_function_v<Value>>>
    : stored_traits<Value> {
  static key describe(Value Owner::* member) {
    return key_at<std::remove_cv_t<Value>>(offset_in<Record>(member));
  }
};

template <class Record, class Key>
struct key_traits<Record, descending_key<Key>> : key_traits<Record, Key> {
  static constexpr bool changes_order = true;

  static key describe(descending_key<Key> const& wrapper) {
    key described = key_traits<Record, Key>::describe(wrapper.key);
    described.descending = !described.descending;
    return described;
  }
};

template <class Record, class Key>
struct key_traits<Record, low_bits_key<Key>> : key_traits<Record, Key> {
  using value = typename key_traits<Record, Key>::value;
  static constexpr bool changes_order = true;
  static_assert(std::is_integral_v<value> || std::is_enum_v<value>,
                "muster::low_bits needs an integer or enum key.");

  static key describe(low_bits_key<Key> const& wrapper) {
    key described = key_traits<Record, Key>::describe(wrapper.key);
    if (!described.low_bits_only || wrapper.bits < described.low_bits) described.low_bits = wrapper.bits;
    described.low_bits_only = true;
    return described;
  }
};

/// A key of the elements of `Range`.
template <class Range, class Key>
struct range_key : key_traits<element_t<Range>, Key> {
#ifndef __clang_analyzer__  // which reads an extended lambda as a plain one
  static_assert(
      !is_device_range<Range> || key_traits<element_t<Range>, Key>::runs_on_device,
      "muster: these records are in device memory, but the key function can run only on the host. In "
      "a file that nvcc compiles, write [] __host__ __device__ (...) {...}, or "
      "muster::host_device_key(functor).");
#endif
};

/// With no keys, the element is the key.
template <class Range, class... Keys>
auto describe_keys(Keys const&... keys) {
  if constexpr (sizeof...(Keys) == 0) {
    return std::array<key, 1>{key_at<element_t<Range>>(0)};
  } else {
    return std::array<key, sizeof...(Keys)>{range_key<Range, Keys>::describe(keys)...};
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
