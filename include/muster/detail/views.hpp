// Where a range's elements lie. A view of a matrix has `data()` and `size()` as a vector does, but may skip
// elements, so the views of Eigen, Kokkos and xtensor, and `mdspan`, are recognised by their members.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace muster::detail {

template <template <class> class Expression, class T, class = void>
inline constexpr bool is_detected = false;
template <template <class> class Expression, class T>
inline constexpr bool is_detected<Expression, T, std::void_t<Expression<T>>> = true;

template <class View>
using eigen_members = decltype(std::declval<View&>().innerStride() + std::declval<View&>().outerSize());
template <class View>
using kokkos_members = decltype(std::declval<View&>().span_is_contiguous());
template <class View>
using xtensor_members =
    decltype(std::declval<View&>().data_offset() + std::declval<View&>().strides().size());
/// Only an accessor that hands out the elements themselves says what is in memory.
template <class View>
using mdspan_members =
    std::enable_if_t<std::is_same_v<typename View::reference, typename View::element_type&> &&
                     std::is_pointer_v<typename View::data_handle_type>>;

template <class T>
constexpr T* raw_pointer(T* pointer) {
  return pointer;
}
/// Unwraps a `thrust::device_ptr`.
template <class Pointer>
auto raw_pointer(Pointer const& pointer) -> decltype(pointer.get()) {
  return pointer.get();
}

template <class T, std::size_t Count>
constexpr T* first_of(T (&elements)[Count]) {
  return elements;
}
template <class Range, std::enable_if_t<!is_detected<mdspan_members, Range>, int> = 0>
auto first_of(Range& elements) -> decltype(detail::raw_pointer(elements.data())) {
  if constexpr (is_detected<xtensor_members, Range>) {
    return elements.data() + elements.data_offset();
  } else {
    return detail::raw_pointer(elements.data());
  }
}
template <class View, class = mdspan_members<View>>
typename View::data_handle_type first_of(View& elements) {
  return elements.data_handle();
}

struct dimension {
  template <class Extent, class Stride>
  dimension(Extent length, Stride step)
      : extent(static_cast<std::size_t>(length)), stride(static_cast<std::size_t>(step)) {}

  std::size_t extent;
  std::size_t stride;  // in elements. A negative one reads as more than any array holds.
};

/// Whether the dimensions, taken in some order, each step over exactly what those before them fill.
template <class DimensionAt>
bool are_packed(std::size_t size, std::size_t rank, DimensionAt dimension_at) {
  std::size_t filled = 1;
  for (std::size_t pass = 0; pass < rank && filled < size; ++pass) {
    for (std::size_t index = 0; index < rank; ++index) {
      if (dimension const next = dimension_at(index); next.stride == filled) filled *= next.extent;
    }
  }
  return filled >= size;
}

/// Whether the `size` elements from `first_of(view)` are the view's own. Other types are taken at their word.
template <class View>
bool is_contiguous([[maybe_unused]] View& view, [[maybe_unused]] std::size_t size) {
  if constexpr (is_detected<eigen_members, View>) {
    return are_packed(size, 2, [&](std::size_t index) {
      return index == 0 ? dimension(view.innerSize(), view.innerStride())
                        : dimension(view.outerSize(), view.outerStride());
    });
  } else if constexpr (is_detected<kokkos_members, View>) {
    constexpr std::size_t most_dimensions = 8;  // those that a view lacks have an extent of one
    std::array<std::size_t, most_dimensions + 1> strides{};
    view.stride(strides.data());
    return are_packed(size, most_dimensions,
                      [&](std::size_t index) { return dimension(view.extent(index), strides[index]); });
  } else if constexpr (is_detected<xtensor_members, View>) {
    return are_packed(size, view.dimension(), [&](std::size_t index) {
      return dimension(view.shape()[index], view.strides()[index]);
    });
  } else if constexpr (is_detected<mdspan_members, View>) {
    return size <= 1 ||
           (view.is_unique() && static_cast<std::size_t>(view.mapping().required_span_size()) == size);
  } else {
    return true;
  }
}

}  // namespace muster::detail
