// Separate arrays as one range of records.
#pragma once

#include <cstddef>
#include <limits>
#include <stdexcept>
#include <tuple>
#include <type_traits>

#include <muster/detail/columns.hpp>
#include <muster/detail/ranges.hpp>
#include <muster/zip_record.hpp>

namespace muster {
namespace detail {

/// What `zip` and `indices` return. Like a span, it refers to its arrays.
template <bool IsWritable, bool IsOnDevice, class... Columns>
class zip_view {
  static_assert(sizeof...(Columns) <= table::most_columns,
                "muster::zip takes at most 16 ranges. For more, sort by argsort and permute.");

 public:
  using columns = column_list<Columns...>;
  using value_type = std::conditional_t<columns::size == 1, typename columns::template at<0>::value,
                                        zip_record<typename Columns::value...>>;
  using zipped_pointer = std::conditional_t<IsWritable, value_type, value_type const>*;
  static constexpr bool is_on_device = IsOnDevice;

  /// `shape` gives all but the columns.
  zip_view(range const& shape, std::tuple<Columns...> const& sources) : shape_(shape), sources_(sources) {}

  /// The capacity, if the count lies in memory.
  [[nodiscard]] std::size_t size() const noexcept { return shape_.size(); }

  /// As for a span.
  template <class Integer>
  [[nodiscard]] zip_view first(Integer const* count) const {
    zip_view part = *this;
    part.shape_.count = span<char>(nullptr, size()).first(count).count();
    part.shape_.is_counted = true;
    return part;
  }
  [[nodiscard]] zip_view first(std::size_t count) const {
    zip_view part = *this;
    part.shape_.count.capacity = span<char>(nullptr, size()).first(count).size();
    return part;
  }

  /// The result may point into this object.
  [[nodiscard]] range describe() const {
    range described = shape_;
    described.column_count = 0;
    std::apply([&](Columns const&... each) { (described.add(each.describe()), ...); }, sources_);
    return described;
  }

  /// This zip's columns, and then the other's. A mismatch is left for the call to refuse, so that all ranks
  /// of a collective hear of it.
  template <bool Writable, bool OnDevice, class... Others>
  auto operator+(zip_view<Writable, OnDevice, Others...> const& other) const {
    range both = shape_;
    range const& added = other.shape_;
    if (both.stream == nullptr) both.stream = added.stream;
    if (added.defect != defect::none) both.defect = added.defect, both.other_size = added.other_size;
    if (added.size() != size()) both.defect = defect::unequal_lengths, both.other_size = added.size();
    if (added.is_counted) {
      if (both.is_counted && both.count.address != added.count.address) both.defect = defect::two_counts;
      both.is_counted = true;
      both.count = {size(), added.count.address, added.count.is_wide, added.count.is_signed};
    }
    return zip_view < IsWritable && Writable, IsOnDevice || OnDevice, Columns...,
           Others... > (both, std::tuple_cat(sources_, other.sources_));
  }

 private:
  template <bool, bool, class...>
  friend class zip_view;

  range shape_;
  std::tuple<Columns...> sources_;
};

inline namespace MUSTER_DIALECT {

template <class Range>
auto as_zip(Range& elements) {
  if constexpr (is_zip<Range>) {
    return elements;
  } else {
    using source = stored_column<element_t<Range>>;
    range const described = detail::describe_input(elements);
    return zip_view<!std::is_const_v<pointee_t<Range>>, is_device_range<Range>, source>(
        described, {source::of(described.columns[0])});
  }
}

}  // namespace MUSTER_DIALECT
}  // namespace detail

inline namespace MUSTER_DIALECT {

/// A range whose records are one element of each of these. They have one length, and are all in host memory
/// or all in device memory. A zip among them adds its columns.
template <class... Ranges, class = std::void_t<detail::element_t<Ranges>...>>
[[nodiscard]] auto zip(Ranges&&... ranges) {
  static_assert(sizeof...(Ranges) > 0, "muster::zip needs at least one range.");
  return (... + detail::as_zip(ranges));
}

}  // namespace MUSTER_DIALECT

/// 0, 1, ... `count - 1`, with no memory behind them.
template <class Index>
[[nodiscard]] detail::zip_view<false, false, detail::index_column<Index>> indices(std::size_t count) {
  static_assert(detail::require_index<Index>());
  if (count > 0 && count - 1 > static_cast<std::size_t>(std::numeric_limits<Index>::max()))
    throw std::invalid_argument("muster::indices: the type cannot count that far; use 64-bit indices");
  return {detail::range({count}, {}), {}};
}

}  // namespace muster
