// What the dispatcher hands to a back end: checked ranges whose place in memory is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <muster/detail/description.hpp>

#include "core/formats.hpp"
#include "core/portable.hpp"
#include "core/result_image.hpp"
#include "core/small_vector.hpp"

namespace muster::core {

using detail::column;
using detail::live_count;
using detail::table;

/// A table that has been checked. Its count has an address only if a kernel must read it.
struct array : table {
  using table::table;

  bool on_device = false;
};

/// Writes to a dense column of 32-bit or 64-bit indices, offsets or counts.
MUSTER_PORTABLE void set_index(column const& indices, std::size_t place, std::size_t value) {
  if (indices.width == 8) return store_aligned<std::uint64_t>(indices.first + 8 * place, value);
  store_aligned(indices.first + 4 * place, static_cast<std::uint32_t>(value));
}

/// A key, with the array that it is read or computed from.
struct bound_key {
  detail::key key;
  array source;
  bool was_function = false;  // `source` then holds its values, and is the library's to overwrite

  [[nodiscard]] bool is_function() const { return key.function.state != nullptr; }
  [[nodiscard]] bool is_computed() const { return is_function() || was_function; }
  /// Of a member: its values in `records`, which are the source or a copy of it.
  [[nodiscard]] column values_in(column const& records) const {
    return records.member(key.offset, size_of(key));
  }
};

using key_list = small_vector<bound_key, 2>;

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
inline std::vector<column> columns_in(column const& records, key_list const& keys) {
  std::vector<column> columns;
  columns.reserve(keys.size());
  for (bound_key const& key : keys) columns.push_back(key.values_in(records));
  return columns;
}

/// Memory for a `muster::result` for each key.
struct result_slot {
  array memory;
  std::size_t value_offset = 0;

  /// For host memory.
  void write(std::size_t place, result_image const& image) const {
    image.write_to(memory.columns[0].at(place), memory.record_size());
  }
};

/// Whether a call only works out how much scratch it would need.
inline bool is_measuring(detail::settings const& settings) { return settings.measured_bytes != nullptr; }

}  // namespace muster::core
