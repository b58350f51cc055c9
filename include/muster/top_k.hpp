// The best few. `top_k` gives the first k records of the stable descending sort, and `bottom_k` those of the
// ascending one, so ties keep their input order and NaN counts as the largest key. They take any keys that
// `sort_by` takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>
#include <muster/segments.hpp>
#include <muster/span.hpp>

namespace muster {
namespace detail {

enum class end_of_order : std::uint8_t { top, bottom };

/// `matrix` is null for the whole input, and `largest_index` is zero for an output of records.
MUSTER_API std::size_t select(call const& call, range const& input, rows const* matrix, range const& output,
                              std::size_t largest_index, span<key const> keys);

inline namespace MUSTER_DIALECT {

template <end_of_order End, bool Indices, class Input, class Output, class... Keys>
std::size_t select_from(call const& call, Input const& input, rows const* matrix, Output& output,
                        Keys const&... keys) {
  std::size_t largest_index = 0;
  if constexpr (Indices) {
    static_assert(require_index<element_t<Output>>());
    largest_index = std::numeric_limits<element_t<Output>>::max();
  } else {
    static_assert(std::is_same_v<element_t<Input const>, element_t<Output>>,
                  "muster::top_k and bottom_k need an output of the input's element type.");
  }
  auto described = describe_keys<Input const>(keys...);
  for (key& each : described) each.descending = each.descending != (End == end_of_order::top);
  return detail::select(call, describe_input(input), matrix, describe_output(output), largest_index,
                        {described.data(), described.size()});
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

// Defines `name([policy,] input, [rows,] output, keys...)`. Its k is the most that the output has room for
// and that the input, or each row, has. It writes k elements, or k for each row one after another, and
// returns k. The sizes alone decide that, so under `on(stream)` it does not wait.
#define MUSTER_SELECTION(name, end, indices)                                                              \
  template <class Input, class Output, class... Keys, class = detail::element_t<Output>>                  \
  std::size_t name(policy const& where, Input const& input, Output&& output, Keys... keys) {              \
    return detail::select_from<detail::end_of_order::end, indices>({"muster::" #name, where}, input,      \
                                                                   nullptr, output, keys...);             \
  }                                                                                                       \
  template <class Input, class Output, class... Keys>                                                     \
  std::size_t name(policy const& where, Input const& input, rows matrix, Output&& output, Keys... keys) { \
    return detail::select_from<detail::end_of_order::end, indices>({"muster::" #name, where}, input,      \
                                                                   &matrix, output, keys...);             \
  }                                                                                                       \
  MUSTER_POLICY_IS_OPTIONAL(name)

inline namespace MUSTER_DIALECT {

/// Copies of the records, best first.
MUSTER_SELECTION(top_k, top, false)
MUSTER_SELECTION(bottom_k, bottom, false)

/// Their indices into the whole input.
MUSTER_SELECTION(argtop_k, top, true)
MUSTER_SELECTION(argbottom_k, bottom, true)

}  // namespace MUSTER_DIALECT

#undef MUSTER_SELECTION

}  // namespace muster
