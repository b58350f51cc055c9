// One answer for each segment, by the rules of the call on a whole array. `parts` is `segments(offsets)` or
// `rows(length)`. An output needs one element for each segment, and may overlap nothing else.
#pragma once

#include <muster/detail/aggregate.hpp>
#include <muster/policy.hpp>
#include <muster/segments.hpp>
#include <muster/span.hpp>

namespace muster {
namespace detail {

MUSTER_API void reduce_segments(call const& call, range const& input, segmentation const& parts,
                                aggregation const& wanted);
MUSTER_API void sort_segments(call const& call, range const& records, segmentation const& parts,
                              span<key const> keys);

}  // namespace detail

// Defines `name([policy,] input, parts, output [, key])`.
#define MUSTER_SEGMENTED(name, what)                                                                     \
  template <class Input, class Output, class Key = detail::whole_element>                                \
  void name(policy const& where, Input const& input, detail::segmentation const& parts, Output&& output, \
            Key key = {}) {                                                                              \
    detail::reduce_segments({"muster::" #name, where}, detail::describe_input(input), parts,             \
                            detail::describe_aggregation<detail::aggregate::what, Input>(output, key));  \
  }                                                                                                      \
  MUSTER_POLICY_IS_OPTIONAL(name)

inline namespace MUSTER_DIALECT {

/// Exact sums, as `sum_t<K>`. An integer sum that does not fit is written as `no_sum`, and the call then
/// throws `std::overflow_error`, or leaves that to `muster::wait` if it is only queued.
MUSTER_SEGMENTED(segmented_sum, sum)

/// Extreme keys. An empty segment gets the far end of the key's range, such as -inf for a maximum, or an
/// empty string.
MUSTER_SEGMENTED(segmented_max, max)
MUSTER_SEGMENTED(segmented_min, min)

/// The extremes' indices into the whole input. An empty segment gets `no_index`, converted to the output's
/// type.
MUSTER_SEGMENTED(segmented_argmax, argmax)
MUSTER_SEGMENTED(segmented_argmin, argmin)

/// Sorts each segment in place, stably. Records outside all segments stay where they are.
template <class Range, class... Keys>
void segmented_sort_by(policy const& where, Range&& records, detail::segmentation const& parts,
                       Keys... keys) {
  auto const described = detail::describe_keys<Range>(keys...);
  detail::sort_segments({"muster::segmented_sort_by", where}, detail::describe_output(records), parts,
                        {described.data(), described.size()});
}
MUSTER_POLICY_IS_OPTIONAL(segmented_sort_by)

}  // namespace MUSTER_DIALECT

#undef MUSTER_SEGMENTED

}  // namespace muster
