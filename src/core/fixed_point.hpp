// What only the library does with the exact accumulator.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <muster/detail/portable/fixed_point.hpp>

#include "core/formats.hpp"
#include "core/portable.hpp"

namespace muster::core {

/// Has room for the words of any sum.
using any_sum = std::array<std::int64_t, detail::sum_words<double>>;

/// Adds each of up to 2^31 values that `for_each(visit)` yields straight to the total. Needs no set-up.
template <class Format, class ForEach>
MUSTER_PORTABLE void add_directly(ForEach for_each, sum_of_format<Format> total) {
  if constexpr (Format::is_float) {
    nonfinite_watch<Format> watch;
    for_each([&](typename Format::bits value) {
      split_float<Format> const split(value);
      watch.see(value);
      total.add(split.significand, split.position);
    });
    total.add(watch);
  } else {
    integer_sum<Format> sum{};
    for_each([&](typename Format::bits value) { sum.add(value); });
    total.add(sum.low, 0);
    total.add(sum.high, 32);
  }
}

/// Finishes a sum into a range of them. False if it does not fit.
template <class Total>
MUSTER_PORTABLE bool store_sum(fixed_point<Total> total, std::byte* output, std::size_t place) {
  using word = std::conditional_t<sizeof(Total) == 8, std::uint64_t, std::uint32_t>;
  std::uint64_t bits = 0;
  bool const fits = total.finish(bits) == status::ok;
  if constexpr (std::is_integral_v<Total>) bits = fits ? bits : static_cast<word>(no_sum<Total>);
  store_aligned(output + place * sizeof(word), static_cast<word>(bits));
  return fits;
}

}  // namespace muster::core
