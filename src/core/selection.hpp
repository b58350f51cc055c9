#pragma once

#include <cstddef>

#include "core/data.hpp"

namespace muster::core {

/// The first `k` of each row's stable sort. A whole array is one row. The sizes are for the capacity of the
/// records.
struct selection {
  array records;
  key_list keys;
  std::size_t rows;
  std::size_t row_length;
  std::size_t k;  // from one to `row_length`
  array output;   // `k` elements for each row
  bool wants_indices;
  bool is_by_rows;

  [[nodiscard]] bool key_is_scalar() const { return keys.size() == 1 && is_scalar(keys[0].key); }
};

}  // namespace muster::core
