// Ways to name a key, beyond a plain member pointer or function.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <type_traits>

namespace muster {
namespace detail {

/// No key was given: the element is its own.
struct whole_element {};

template <class Record, class Value>
struct member_key {
  std::size_t offset;
};

template <class Key>
struct descending_key {
  Key key;
};

template <class Key>
struct low_bits_key {
  Key key;
  int bits;
};

/// Where a key function says that it can run.
enum class declared_for : std::uint8_t { nothing, device, host_and_device };

template <class Function, declared_for Where>
struct declared_function {
  Function function;
};

template <class T>
struct array_traits {
  using element = T;
  static constexpr bool is_array = false;
  static constexpr std::size_t length = 1;
};
template <class T, std::size_t Length>
struct array_traits<std::array<T, Length>> {
  using element = std::remove_cv_t<T>;
  static constexpr bool is_array = true;
  static constexpr std::size_t length = Length;
};
template <class T, std::size_t Length>
struct array_traits<T[Length]> : array_traits<std::array<T, Length>> {};

template <class Record, class Value>
using member_pointer = Value Record::*;

/// Reads the offset out of a member pointer, as the Itanium C++ ABI lays it out. Applying the pointer instead
/// would need a record, and records may be packed or on the GPU.
template <class Record, class Value, class Owner>
std::size_t offset_in(Value Owner::* pointer) {
  static_assert(std::is_base_of_v<Owner, Record> || std::is_same_v<Owner, Record>,
                "muster: this key is a member of another type than the one it is applied to.");
  if (pointer == nullptr) throw std::invalid_argument("muster: the key is a null member pointer");
  member_pointer<Record, Value> const converted = pointer;
  std::size_t offset = 0;
  static_assert(sizeof converted == sizeof offset);
  std::memcpy(&offset, &converted, sizeof offset);
  return offset;
}

template <class Record, class Value>
member_key<Record, Value> as_member(member_key<Record, Value> key) {
  return key;
}
template <class Value, class Record>
member_key<Record, std::remove_cv_t<Value>> as_member(Value Record::* pointer) {
  return {offset_in<Record>(pointer)};
}

/// Where `inner`, a member of `Owner`, lies in a `Record` that derives from `Owner`.
template <class Record, class Owner, class Value>
std::size_t offset_in(member_key<Owner, Value> inner) {
  if constexpr (std::is_same_v<Owner, Record>) {
    return inner.offset;
  } else {
    member_pointer<Owner, char> pointer = nullptr;
    std::memcpy(&pointer, &inner.offset, sizeof pointer);
    return offset_in<Record>(pointer);
  }
}

template <class Record, class Middle, class Owner, class Value>
member_key<Record, Value> join(member_key<Record, Middle> outer, member_key<Owner, Value> inner) {
  return {outer.offset + offset_in<Middle>(inner)};
}

template <class Record, class Array>
auto element_of(member_key<Record, Array> array, std::size_t index) {
  using traits = array_traits<Array>;
  static_assert(traits::is_array, "muster::element needs a member that is a C array or a std::array.");
  if (index >= traits::length)
    throw std::invalid_argument("muster::element: the index is past the array's end");
  return member_key<Record, typename traits::element>{array.offset +
                                                      index * sizeof(typename traits::element)};
}

}  // namespace detail

/// A member of a member, to any depth: `member(&Body::position, &float3::z)`.
template <class Outer, class... Inner>
auto member(Outer outer, Inner... inner) {
  if constexpr (sizeof...(Inner) == 0) {
    return detail::as_member(outer);
  } else {
    return detail::join(detail::as_member(outer), muster::member(inner...));
  }
}

/// One element of an array member: `element(&Body::mass, 2)`.
template <class Member>
auto element(Member array, std::size_t index) {
  return detail::element_of(detail::as_member(array), index);
}

/// Reverses the order of `key`, or with no key that of the elements. Equal keys still keep their input order.
template <class Key = detail::whole_element>
detail::descending_key<Key> descending(Key key = {}) {
  return {key};
}

/// Orders by the low `bits` bits of an integer or enum key alone, read as an unsigned number.
template <class Key>
detail::low_bits_key<Key> low_bits(Key key, int bits) {
  return {key, bits};
}

/// The same for elements that are their own key.
inline detail::low_bits_key<detail::whole_element> low_bits(int bits) { return {{}, bits}; }

/// Declares that a function object runs on the GPU alone. Extended lambdas need no such wrapper.
template <class Function>
detail::declared_function<Function, detail::declared_for::device> device_key(Function function) {
  return {function};
}

/// Declares that a function object is `__host__ __device__`, so that it runs wherever the data is.
template <class Function>
detail::declared_function<Function, detail::declared_for::host_and_device> host_device_key(
    Function function) {
  return {function};
}

}  // namespace muster
