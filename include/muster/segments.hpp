// Ways to cut an array into segments.
#pragma once

#include <cstddef>
#include <limits>

#include <muster/detail/describe_key.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/policy.hpp>

namespace muster {

/// Segments of one length, as the rows of a matrix are. The input must be a whole number of them.
class rows {
 public:
  constexpr explicit rows(std::size_t length) noexcept : length_(length) {}

  [[nodiscard]] constexpr std::size_t length() const noexcept { return length_; }

 private:
  std::size_t length_;
};

namespace detail {

/// What `segments` returns, and what `rows` converts to.
struct segmentation {
  segmentation(rows matrix) noexcept : is_rows(true), row_length(matrix.length()) {}
  segmentation(range const& list, std::size_t largest) noexcept : offsets(list), largest_offset(largest) {}

  bool is_rows = false;
  std::size_t row_length = 0;
  range offsets;
  std::size_t largest_offset = 0;  // that their type can hold
};

MUSTER_API void find_offsets(call const& call, range const& input, key const& key, range const& offsets,
                             std::size_t largest_offset);

}  // namespace detail

inline namespace MUSTER_DIALECT {

/// Segment `i` is `[offsets[i], offsets[i + 1])`, and may be empty. The result refers to `offsets`, like a
/// span. If they decrease or pass the input's end, a call changes nothing, and throws
/// `std::invalid_argument`, or leaves that to `muster::wait` if it is only queued.
template <class Offsets>
[[nodiscard]] detail::segmentation segments(Offsets const& offsets) {
  using offset = detail::element_t<Offsets const>;
  static_assert(detail::require_index<offset>());
  return {detail::describe_input(offsets), std::numeric_limits<offset>::max()};
}

/// For records sorted by an integer key, sets `offsets[c]` to the number whose key is below `c`. So `n + 1`
/// offsets make segments of cells 0 to `n - 1`, and other keys fall outside them.
template <class Input, class Offsets, class Key = detail::whole_element>
void segment_offsets(policy const& where, Input const& sorted, Offsets&& offsets, Key key = {}) {
  using offset = detail::element_t<Offsets>;
  using traits = detail::range_key<Input const, Key>;
  static_assert(detail::require_index<offset>());
  static_assert(std::is_integral_v<typename traits::value> || std::is_enum_v<typename traits::value>,
                "muster::segment_offsets needs an integer or enum key.");
  detail::find_offsets({"muster::segment_offsets", where}, detail::describe_input(sorted),
                       traits::describe(key), detail::describe_output(offsets),
                       std::numeric_limits<offset>::max());
}
MUSTER_POLICY_IS_OPTIONAL(segment_offsets)

}  // namespace MUSTER_DIALECT
}  // namespace muster
