// The one description of an input or an output, from the templates to the kernels' arguments.
#pragma once

#include <cstddef>

#include <muster/detail/config.hpp>
#include <muster/detail/live_count.hpp>

namespace muster::detail {

/// One value for each record: a whole struct, a member, a key function's value or an index.
struct column {
  std::byte* first = nullptr;  // written only if the column is an output
  std::size_t width = 0;
  std::size_t stride = 0;

  column() = default;
  MUSTER_HOST_DEVICE column(void const* address, std::size_t value_size, std::size_t distance)
      : first(static_cast<std::byte*>(const_cast<void*>(address))), width(value_size), stride(distance) {}
  /// Of values that lie side by side.
  MUSTER_HOST_DEVICE static column dense(void const* address, std::size_t value_size) {
    return {address, value_size, value_size};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::byte* at(std::size_t index) const { return first + index * stride; }
  /// Without the values before `index`.
  [[nodiscard]] MUSTER_HOST_DEVICE column from(std::size_t index) const { return {at(index), width, stride}; }
  [[nodiscard]] MUSTER_HOST_DEVICE column member(std::size_t offset, std::size_t size) const {
    return {first + offset, size, stride};
  }
  template <class T>
  [[nodiscard]] MUSTER_HOST_DEVICE T* as() const {
    return reinterpret_cast<T*>(first);
  }
};

/// A count and a list of columns. A record is one value of each column, so an array of structs has one.
struct table {
  static constexpr int most_columns = 2;

  live_count count;
  int column_count = 0;
  column columns[most_columns];

  table() = default;
  table(live_count records, column only) : count(records), column_count(1), columns{only, column{}} {}
  table(live_count records, column first, column second)
      : count(records), column_count(2), columns{first, second} {}
  /// An array of structs.
  table(void const* data, std::size_t size, std::size_t record_size)
      : table({size}, column::dense(data, record_size)) {}

  /// The capacity, if the count lies in memory.
  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t size() const { return count.capacity; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::byte* data() const { return columns[0].first; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t record_size() const {
    std::size_t total = 0;
    for (column const& each : columns) total += each.width;  // those not in use have none
    return total;
  }
  [[nodiscard]] std::size_t bytes() const { return size() * record_size(); }
};

}  // namespace muster::detail
