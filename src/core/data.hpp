// What the dispatcher hands to a back end: checked ranges whose place in memory is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <muster/detail/description.hpp>

#include "core/portable.hpp"
#include "core/result_image.hpp"

namespace muster::core {

using detail::live_count;

struct array {
  std::byte* data = nullptr;
  std::size_t count = 0;
  std::size_t element_size = 0;
  bool on_device = false;
  /// Has an address only if a kernel must read it. Then `count` is the capacity.
  live_count live{count};

  [[nodiscard]] std::size_t bytes() const { return count * element_size; }
};

/// One value for each record, a fixed distance apart: a member, or the output of a key function.
struct column {
  std::byte const* first = nullptr;
  std::size_t stride = 0;

  [[nodiscard]] MUSTER_PORTABLE std::byte const* at(std::size_t index) const {
    return first + index * stride;
  }
};

/// A key, with the array that it is read or computed from.
struct bound_key {
  detail::key key;
  array source;
  bool was_function = false;  // `source` then holds its values, and is the library's to overwrite

  [[nodiscard]] bool is_function() const { return key.function.state != nullptr; }
  [[nodiscard]] bool is_computed() const { return is_function() || was_function; }
};

using key_list = std::vector<bound_key>;

inline bool are_members(key_list const& keys) {
  return std::none_of(keys.begin(), keys.end(), [](bound_key const& key) { return key.is_computed(); });
}

/// `key`, as the member at `offset` of other records.
inline bound_key as_member(bound_key const& key, array const& records, std::size_t offset) {
  bound_key member{key.key, records};
  member.key.function = {};
  member.key.offset = offset;
  return member;
}

/// The values of member keys in a copy of their records.
inline std::vector<column> columns_in(std::byte const* records, key_list const& keys) {
  std::vector<column> columns;
  columns.reserve(keys.size());
  for (bound_key const& key : keys) columns.push_back({records + key.key.offset, key.source.element_size});
  return columns;
}

/// Memory for a `muster::result` for each key.
struct result_slot {
  array memory;
  std::size_t value_offset = 0;

  /// For host memory.
  void write(std::size_t place, result_image const& image) const {
    image.write_to(memory.data + place * memory.element_size, memory.element_size);
  }
};

/// Whether a call only works out how much scratch it would need.
inline bool is_measuring(detail::settings const& settings) { return settings.measured_bytes != nullptr; }

}  // namespace muster::core
