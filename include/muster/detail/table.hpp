// The one description of an input or an output, from the templates to the kernels' arguments.
#pragma once

#include <cstddef>

#include <muster/detail/config.hpp>
#include <muster/detail/live_count.hpp>
#include <muster/span.hpp>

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
  static constexpr int most_columns = 16;

  live_count count;
  int column_count = 0;
  /// Only the first, and those in use, are ever set or copied: all of them would double a small call's time.
  union {
    column columns[most_columns];
  };

  table() { columns[0] = {}; }
  table(live_count records, column only) : count(records), column_count(1) { columns[0] = only; }
  table(live_count records, column first, column second) : table(records, first) { add(second); }
  /// An array of structs.
  table(void const* data, std::size_t size, std::size_t record_size)
      : table({size}, column::dense(data, record_size)) {}
  MUSTER_HOST_DEVICE table(table const& other) noexcept { *this = other; }
  ~table() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies each member onto itself
  MUSTER_HOST_DEVICE table& operator=(table const& other) noexcept {
    count = other.count;
    column_count = other.column_count;
    columns[0] = other.columns[0];
    for (int i = 1; i < column_count; ++i) columns[i] = other.columns[i];
    return *this;
  }

  void add(column next) { columns[column_count++] = next; }
  [[nodiscard]] span<column> in_use() { return {columns, static_cast<std::size_t>(column_count)}; }
  [[nodiscard]] span<column const> in_use() const {
    return {columns, static_cast<std::size_t>(column_count)};
  }

  /// The capacity, if the count lies in memory.
  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t size() const { return count.capacity; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::byte* data() const { return columns[0].first; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t record_size() const {
    std::size_t total = columns[0].width;
    for (int i = 1; i < column_count; ++i) total += columns[i].width;
    return total;
  }
  [[nodiscard]] std::size_t bytes() const { return size() * record_size(); }

  /// `length` records from the one at `begin`.
  [[nodiscard]] table slice(std::size_t begin, live_count length) const {
    table part = *this;
    part.count = length;
    for (column& each : part.in_use()) each = each.from(begin);
    return part;
  }
};

}  // namespace muster::detail
