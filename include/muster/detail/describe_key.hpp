// Turns each kind of key into a plain description.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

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
        "muster: a key must be an integer, a bool, an enum, a float, a double, a __half, "
        "a __nv_bfloat16, or a fixed array of those of up to 64 bits; for a struct, name a member.");
    constexpr bool is_signed = std::is_signed_v<T>;
    if (sizeof(T) == 1) return is_signed ? scalar::int8 : scalar::uint8;
    if (sizeof(T) == 2) return is_signed ? scalar::int16 : scalar::uint16;
    if (sizeof(T) == 4) return is_signed ? scalar::int32 : scalar::uint32;
    return is_signed ? scalar::int64 : scalar::uint64;
  }
}

template <class Value>
inline constexpr bool is_narrow_integer =
    (std::is_integral_v<Value> || std::is_enum_v<Value>) && sizeof(Value) <= 8;

template <class Value>
inline constexpr bool is_text =
    array_traits<Value>::is_array && std::is_same_v<typename array_traits<Value>::element, char>;

template <class Value, class Element = typename array_traits<Value>::element>
inline constexpr bool is_bytes = std::is_same_v<Element, unsigned char> || std::is_same_v<Element, std::byte>;

template <class Element, class Value>
constexpr bool require_holder() {
  static_assert(std::is_same_v<returnable_t<Element>, returnable_t<Value>>,
                "muster: this output takes keys, so it needs elements of the key's type.");
  return true;
}

template <class Value>
constexpr bool require_extreme() {
  static_assert(
      !array_traits<Value>::is_array || is_text<Value> || is_bytes<Value>,
      "muster: the extreme of an array of numbers would pass for a bounding box, so name one element.");
  return true;
}

template <class Value, class Use>
key key_at(std::size_t offset) {
  static_assert(parts_of<Value>::count == 1 || std::is_same_v<Use, in_sum>,
                "muster: complex numbers have no order, and only sum, sums and their _into forms add them; "
                "for other calls, "
                "give a function that returns one part.");
  key described;
  if constexpr (is_wide_integer<Value>) {
    described.type = std::is_same_v<Value, int128> ? scalar::int64 : scalar::uint64;
    described.length = 2;
    described.is_wide_integer = true;
  } else {
    described.type = is_text<Value>
                         ? scalar::text
                         : scalar_of<typename array_traits<typename parts_of<Value>::type>::element>();
    described.length = array_traits<Value>::length * parts_of<Value>::count;
  }
  described.offset = offset;
  return described;
}

/// A key that lies within a `Record`: its `value` type and its `offset`.
template <class Record, class Key, class = void>
struct stored_key {};

template <class Record>
struct stored_key<Record, whole_element> {
  using value = Record;
  static std::size_t offset(whole_element /*unused*/) { return 0; }
};

template <class Record>
struct stored_key<Record, element_key> {
  using value = typename array_traits<Record>::element;
  static std::size_t offset(element_key element) {
    return element_of(member_key<Record, Record>{0}, element.index).offset;
  }
};

template <class Record, class Owner, class Value>
struct stored_key<Record, member_key<Owner, Value>> {
  using value = std::remove_cv_t<Value>;
  static std::size_t offset(member_key<Owner, Value> member) { return offset_in<Record>(member); }
};

template <class Record, class Owner, class Value>
struct stored_key<Record, Value Owner::*, std::enable_if_t<!std::is_function_v<Value>>> {
  using value = std::remove_cv_t<Value>;
  static std::size_t offset(Value Owner::* member) { return offset_in<Record>(member); }
};

template <class Key>
inline constexpr bool is_stored_key =
    std::is_member_object_pointer_v<Key> || std::is_same_v<Key, whole_element>;
template <class Owner, class Value>
inline constexpr bool is_stored_key<member_key<Owner, Value>> = true;

inline namespace MUSTER_DIALECT {

template <class Use, class Columns, class Function, declared_for Declared>
struct function_traits {
  using value = typename returned_by<Columns, Function>::type;
  using space = execution_space<Function, Declared>;
  static constexpr bool changes_order = false;
  static constexpr bool is_key = returned_by<Columns, Function>::is_key;
  static constexpr bool runs_on_device = space::device || !is_key;

  static key describe([[maybe_unused]] Function const& function) {
    key described = key_at<value, Use>(0);
    if constexpr (is_key) described.function = describe_function<Use, Columns, value, space>(function);
    return described;
  }
};

/// `value` is the key's type, and `describe` may keep a pointer to its argument.
template <class Use, class Columns, class Key, class = void>
struct key_traits : function_traits<Use, Columns, Key, declared_for::nothing> {};

template <class Use, class Columns, class Function, declared_for Declared>
struct key_traits<Use, Columns, declared_function<Function, Declared>>
    : function_traits<Use, Columns, Function, Declared> {
  static key describe(declared_function<Function, Declared> const& wrapper) {
    return function_traits<Use, Columns, Function, Declared>::describe(wrapper.function);
  }
};

template <class Use, class Columns, std::size_t Number, class Inner>
struct key_traits<Use, Columns, column_key<Number, Inner>> {
  static_assert(Number < Columns::size, "muster::column counts from zero, and this zip has too few columns.");
  using stored = stored_key<typename Columns::template at<Number>::value, Inner>;
  using value = typename stored::value;
  static constexpr bool changes_order = false;
  static constexpr bool runs_on_device = true;

  static key describe(column_key<Number, Inner> const& wrapper) {
    key described = key_at<value, Use>(stored::offset(wrapper.inner));
    described.column = Number;
    return described;
  }
};

template <class Use, class Columns, class Key>
struct key_traits<Use, Columns, Key, std::enable_if_t<is_stored_key<Key>>>
    : key_traits<Use, Columns, column_key<0, Key>> {
  static_assert(Columns::size == 1,
                "muster: a zip's key names its column, as muster::column<0> or member(column<1>, &T::m) do.");

  static key describe([[maybe_unused]] Key const& inner) {
    // An iterator's values are computed where a reduction needs them, as a function's are.
    if constexpr (Columns::on_host != Columns::on_device && std::is_same_v<Key, whole_element> &&
                  !std::is_same_v<Use, in_array>) {
      return function_traits<Use, Columns, identity, declared_for::host_and_device>::describe(itself);
    } else {
      return key_traits<Use, Columns, column_key<0, Key>>::describe({inner});
    }
  }
};

template <class Use, class Columns, class Key>
struct key_traits<Use, Columns, descending_key<Key>> : key_traits<Use, Columns, Key> {
  static constexpr bool changes_order = true;

  static key describe(descending_key<Key> const& wrapper) {
    key described = key_traits<Use, Columns, Key>::describe(wrapper.key);
    described.descending = !described.descending;
    return described;
  }
};

template <class Use, class Columns, class Key>
struct key_traits<Use, Columns, low_bits_key<Key>> : key_traits<Use, Columns, Key> {
  using value = typename key_traits<Use, Columns, Key>::value;
  static constexpr bool changes_order = true;
  static_assert(is_narrow_integer<value>,
                "muster::low_bits needs an enum key, or an integer of up to 64 bits.");

  static key describe(low_bits_key<Key> const& wrapper) {
    key described = key_traits<Use, Columns, Key>::describe(wrapper.key);
    if (!described.low_bits_only || wrapper.bits < described.low_bits) described.low_bits = wrapper.bits;
    described.low_bits_only = true;
    return described;
  }
};

/// A key of the elements of `Range`.
template <class Range, class Key, class Use = in_array>
struct range_key : key_traits<Use, columns_t<Range>, Key> {
#ifndef __clang_analyzer__  // which reads an extended lambda as a plain one
  static_assert(
      !is_device_range<Range> || key_traits<Use, columns_t<Range>, Key>::runs_on_device,
      "muster: these records are in device memory, but the key function can run only on the host. In "
      "a file that nvcc compiles, write [] __host__ __device__ (...) {...}, or "
      "muster::host_device_key(functor).");
#endif
};

template <class Range, class Use, std::size_t... Number>
auto describe_columns(std::index_sequence<Number...> /*numbers*/) {
  return std::array<key, sizeof...(Number)>{range_key<Range, column_key<Number>, Use>::describe({})...};
}

/// With no keys, the element is the key, or each of a zip's columns in turn.
template <class Range, class Use = in_array, class... Keys>
auto describe_keys(Keys const&... keys) {
  if constexpr (sizeof...(Keys) == 0) {
    return describe_columns<Range, Use>(std::make_index_sequence<columns_t<Range>::size>{});
  } else {
    return std::array<key, sizeof...(Keys)>{range_key<Range, Keys, Use>::describe(keys)...};
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
