// Turns whatever has data() and size() into a plain description.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include <muster/detail/description.hpp>
#include <muster/detail/views.hpp>
#include <muster/record.hpp>
#include <muster/result.hpp>
#include <muster/span.hpp>

namespace muster {

template <class T>
class device_array;

}  // namespace muster

namespace muster::detail {

template <class Range>
using pointee_t = std::remove_pointer_t<decltype(detail::first_of(std::declval<Range&>()))>;
template <class Range>
using element_t = std::remove_cv_t<pointee_t<Range>>;

template <class Range>
using own_stream = decltype(std::declval<Range&>().stream());

template <class T>
void take_device_array(device_array<T> const& array);
template <class Range>
using as_device_array = decltype(detail::take_device_array(std::declval<Range&>()));
template <class Range>
using data_t = decltype(std::declval<Range&>().data());
/// Thrust's cast is found through its argument, and returns the type that it was given only for a
/// `device_ptr`.
template <class Range>
using with_device_ptr = std::enable_if_t<
    std::is_same_v<decltype(device_pointer_cast(std::declval<data_t<Range>>())), data_t<Range>>>;

// Thrust's device may be a CPU. Its number for CUDA is 1, and reads as 0 until a header of its own defines
// it.
#if !defined(THRUST_DEVICE_SYSTEM) || THRUST_DEVICE_SYSTEM == 1 || \
    (THRUST_DEVICE_SYSTEM == 0 && defined(__CUDACC__))
constexpr bool thrust_runs_on_gpu = true;
#else
constexpr bool thrust_runs_on_gpu = false;
#endif

/// Whether the type alone shows that a range is in device memory on a machine that has a GPU.
template <class Range>
constexpr bool is_device_range =
    is_detected<as_device_array, Range> || (thrust_runs_on_gpu && is_detected<with_device_ptr, Range>);

template <class Range>
inline constexpr bool is_counted = false;
template <class T>
inline constexpr bool is_counted<counted_span<T>> = true;

template <class T>
constexpr bool require_record() {
  static_assert(
      is_record<T>::value,
      "muster copies records as bytes, so this type needs a trivial copy constructor and destructor, "
      "or a specialisation of muster::is_record.");
  return true;
}

template <class T>
constexpr bool require_index() {
  static_assert(std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "muster: indices, offsets and counts are 32-bit or 64-bit integers.");
  return true;
}

/// Storage that the library fills, for a record that may have no default constructor.
template <class T>
struct bytes_of {
  alignas(T) std::array<unsigned char, sizeof(T)> bytes;

  [[nodiscard]] T* address() { return reinterpret_cast<T*>(bytes.data()); }
  [[nodiscard]] T const& get() const { return *std::launder(reinterpret_cast<T const*>(bytes.data())); }
};

inline namespace MUSTER_DIALECT {

template <class Range>
range describe_input(Range& elements) {
  using element = element_t<Range>;
  static_assert(require_record<element>());
  range described{detail::first_of(elements), 0, sizeof(element)};
  if constexpr (std::is_array_v<Range>) {
    described.count = {std::extent_v<Range>};
  } else if constexpr (is_counted<std::remove_const_t<Range>>) {
    described.is_counted = true;
    described.count = elements.count();
  } else {
    described.count = {static_cast<std::size_t>(elements.size())};
    described.is_contiguous = detail::is_contiguous(elements, described.size());
  }
  if constexpr (is_detected<own_stream, Range>) described.stream = detail::handle_of(elements.stream());
  return described;
}

template <class Range>
range describe_output(Range& elements) {
  static_assert(!std::is_const_v<pointee_t<Range>>, "muster writes to this range, so it cannot be const.");
  return detail::describe_input(elements);
}

/// `destination` is a `result<T>`, a pointer to one, or a range whose first element is one.
template <class T, class Destination>
result_slot describe_result(Destination& destination) {
  constexpr std::size_t header_size = 2 * sizeof(std::size_t) + sizeof(status);
  constexpr std::size_t value_offset = (header_size + alignof(T) - 1) / alignof(T) * alignof(T);
  if constexpr (std::is_same_v<Destination, result<T>>) {
    return {{&destination, 1, sizeof(result<T>)}, value_offset};
  } else if constexpr (std::is_convertible_v<Destination, result<T>*> && !std::is_array_v<Destination>) {
    return {{destination, 1, sizeof(result<T>)}, value_offset};
  } else {
    static_assert(std::is_same_v<element_t<Destination>, result<T>>,
                  "muster: an _into call writes a muster::result of the type that the blocking call finds.");
    return {detail::describe_output(destination), value_offset};
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
