// Thrust's algorithms as muster's calls, on the host.
#pragma once

#include <thrust/detail/raw_reference_cast.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>

#include <cstddef>
#include <type_traits>

#include <muster/detail/thrust/eligible.cuh>
#include <muster/dot.hpp>
#include <muster/errors.hpp>
#include <muster/exact_sum.hpp>
#include <muster/extremes.hpp>
#include <muster/sort.hpp>

namespace muster::detail {
inline namespace MUSTER_DIALECT {

template <class Work>
auto with_thrusts_errors(Work work) {
  try {
    return work();
  } catch (cuda_error const& error) {
    throw thrust::system_error(error.code(), thrust::cuda_category(), error.what());
  }
}

template <class Iterator, class Compare, class... Values>
void sort_iterators(policy const& where, Iterator first, Iterator last, Compare const& compare,
                    Values... values) {
  auto const count = static_cast<std::size_t>(last - first);
  auto const keys = detail::range_from(first, count);
  auto const records = muster::zip(keys, detail::range_from(values, count)...);
  // The keys' columns come first, so what describes a key of theirs serves the whole zip.
  auto const sort_by = [&](auto const&... by) {
    auto described = describe_keys<decltype(keys)>(by...);
    for (key& each : described)
      each.descending = each.descending != is_greater<Compare, iterator_value_t<Iterator>>;
    range const all = records.describe();
    with_thrusts_errors(
        [&] { detail::sort({"thrust::sort", where}, all, all, {described.data(), described.size()}); });
  };
  if constexpr (is_less<Compare, iterator_value_t<Iterator>> ||
                is_greater<Compare, iterator_value_t<Iterator>>) {
    sort_by();
  } else {
    compare.with_keys([&](auto const&... by) { sort_by(detail::for_device(by)...); });
  }
}

/// `function(first[i])`, as a `T`.
template <class T, class Iterator, class Function>
struct terms {
  Iterator first;
  Function function;

  __device__ T operator[](std::ptrdiff_t index) const {
    Function call = function;  // Thrust's may be mutable
    auto&& element = first[index];
    return static_cast<T>(call(thrust::raw_reference_cast(element)));
  }
};

/// Thrust's iterators that come with a policy are for the GPU, even if they are bare pointers.
template <class T, class Iterator, class Function>
auto terms_of(Iterator first, Iterator last, [[maybe_unused]] Function const& function) {
  auto const count = static_cast<std::size_t>(last - first);
  if constexpr (thrust::is_contiguous_iterator_v<Iterator> && std::is_same_v<Function, identity> &&
                std::is_same_v<iterator_value_t<Iterator>, T>) {
    return span<T const>(thrust::unwrap_contiguous_iterator(first), count);
  } else {
    return detail::generated_range<T, true>(terms<T, Iterator, Function>{first, function}, count);
  }
}

template <class T, class Iterator, class Function>
T sum_iterators(policy const& where, Iterator first, Iterator last, Function const& function, T start) {
  if (first == last) return start;
  exact_sum<T> total;
  total.add(start);
  with_thrusts_errors([&] { total.add(where, detail::terms_of<T>(first, last, function)); });
  return total.value();
}

template <class T, class A, class B>
T dot_iterators(policy const& where, A first, A last, B second, T start) {
  if (first == last) return start;
  auto const count = static_cast<std::size_t>(last - first);
  auto const pairs = muster::zip(detail::range_from(first, count), detail::range_from(second, count));
  with_thrusts_errors(
      [&] { add_dot({"thrust::inner_product", where}, pairs.describe(), scalar_of<T>(), &start); });
  return start;
}

/// An iterator to the extreme, or a pair of them.
template <extreme Which, class Compare, class Iterator>
auto search_iterators(policy const& where, Iterator first, Iterator last) {
  using value = iterator_value_t<Iterator>;
  using by = std::conditional_t<is_greater<Compare, value>, descending_key<whole_element>, whole_element>;
  using search =
      extreme_call<Which, report::index, decltype(detail::terms_of<value>(first, last, itself)), by>;
  typename search::value found{};
  if (first != last) {
    with_thrusts_errors([&] {
      found = *search::alone({"thrust's search for an extreme", where},
                             detail::terms_of<value>(first, last, itself), by{});
    });
  }
  auto const at = [&](std::size_t index) { return first + static_cast<std::ptrdiff_t>(index); };
  if constexpr (Which == extreme::both) {
    return ::cuda::std::pair<Iterator, Iterator>(at(found.min), at(found.max));
  } else {
    return at(found);
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace muster::detail
