// Thrust's iterators as ranges.
#pragma once

#include <thrust/iterator/iterator_traits.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

#include <cstddef>
#include <cuda/std/iterator>
#include <cuda/std/tuple>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

#include <muster/detail/key_function.hpp>
#include <muster/span.hpp>
#include <muster/zip.hpp>

namespace muster {
namespace detail {

template <class Iterator>
using iterator_value_t = std::remove_cv_t<typename ::cuda::std::iterator_traits<Iterator>::value_type>;

template <class Iterator>
inline constexpr bool is_zip_iterator = false;
template <class Iterators>
inline constexpr bool is_zip_iterator<thrust::zip_iterator<Iterators>> = true;

/// As in Thrust, an iterator that needs no memory is for the GPU.
template <class Iterator>
inline constexpr bool is_device_iterator =
    std::is_convertible_v<typename thrust::iterator_system<Iterator>::type, thrust::device_system_tag>;

template <class Iterator>
using adapted_t = decltype(std::declval<Iterator const&>().base());

/// The bare pointer that an iterator adapts, or null.
template <class Iterator>
void const* adapted_pointer([[maybe_unused]] Iterator const& position) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return position;
  } else if constexpr (is_detected<adapted_t, Iterator>) {
    return detail::adapted_pointer(position.base());
  } else {
    return nullptr;
  }
}

inline namespace MUSTER_DIALECT {

/// A generated column whose values are `source[i]`. It is its own generator.
template <class Value, class Source, bool OnDevice>
struct iterator_column : key_function {
  using value = Value;
  static constexpr bool on_host = !OnDevice;
  static constexpr bool on_device = OnDevice;

  Source source;

  explicit iterator_column(Source const& first) : source(first) {
    if constexpr (OnDevice) {
      key_function::on_device = generate_on_device;
    } else {
      key_function::on_host = generate_on_host;
      state = detail::adapted_pointer(first);
    }
  }

  static iterator_column of(column const& values) {
    return *static_cast<iterator_column const*>(values.as<key_function const>());
  }
  [[nodiscard]] column describe() const { return generated_column(*this, sizeof(Value)); }

  template <bool Side = OnDevice, std::enable_if_t<Side, int> = 0>
  __device__ Value operator[](std::size_t index) const {
    return source[static_cast<std::ptrdiff_t>(index)];
  }
  template <bool Side = OnDevice, std::enable_if_t<!Side, int> = 0>
  Value operator[](std::size_t index) const {
    return source[static_cast<std::ptrdiff_t>(index)];
  }

 private:
  using list = column_list<iterator_column>;

  static void generate_on_host(void const* self, table const& records, std::size_t begin, std::size_t count,
                               void* values) {
    evaluate_on_host<list, Value, identity>(&itself, {records.count, {self, sizeof(Value), 0}}, begin, count,
                                            values);
  }
  static int generate_on_device(void const* self, table const& records, void* values, void* /*copy*/,
                                stream_handle stream) {
    return evaluate_on_device<list, Value, identity>(&itself, {records.count, {self, sizeof(Value), 0}},
                                                     values, nullptr, stream);
  }
};

template <class Value, bool OnDevice, class Source>
auto generated_range(Source const& source, std::size_t count) {
  static_assert(require_record<Value>());
  using generated = iterator_column<Value, Source, OnDevice>;
  return zip_view<false, OnDevice, generated>(range({count}, {}), std::tuple<generated>(generated(source)));
}

template <class Iterator>
auto range_from(Iterator const& first, std::size_t count);

template <class Iterators, std::size_t... Number>
auto zip_from(Iterators const& firsts, std::size_t count, std::index_sequence<Number...> /*numbers*/) {
  return muster::zip(detail::range_from(::cuda::std::get<Number>(firsts), count)...);
}

template <class Iterator>
auto range_from(Iterator const& first, std::size_t count) {
  if constexpr (thrust::is_contiguous_iterator_v<Iterator>) {
    using element = std::remove_pointer_t<decltype(thrust::unwrap_contiguous_iterator(first))>;
    span<element> const elements(count > 0 ? thrust::unwrap_contiguous_iterator(first) : nullptr, count);
    using source = stored_column<std::remove_cv_t<element>>;
    return zip_view<!std::is_const_v<element>, is_device_iterator<Iterator>, source>(
        detail::describe_input(elements), {source{elements.data()}});
  } else if constexpr (is_zip_iterator<Iterator>) {
    auto const& iterators = first.get_iterator_tuple();
    constexpr std::size_t columns = ::cuda::std::tuple_size<std::decay_t<decltype(iterators)>>::value;
    return detail::zip_from(iterators, count, std::make_index_sequence<columns>{});
  } else {
    return detail::generated_range<iterator_value_t<Iterator>, is_device_iterator<Iterator>>(first, count);
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

inline namespace MUSTER_DIALECT {

/// Random-access iterators as a range. A `zip_iterator` makes a zip. Only contiguous iterators, and zips of
/// them, can be written through.
template <class Iterator>
[[nodiscard]] auto range(Iterator const& first, Iterator const& last) {
  if (last - first < 0) throw std::invalid_argument("muster::range: the last iterator is before the first");
  return detail::range_from(first, static_cast<std::size_t>(last - first));
}

}  // namespace MUSTER_DIALECT
}  // namespace muster
