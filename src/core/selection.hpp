#pragma once

#include <cstddef>

#include "core/data.hpp"

namespace muster::core {

/// The first `k` of each row's stable sort. A whole array is one row.
struct selection {
  array records;
  key_list keys;
  std::size_t rows;
  std::size_t row_length;
  std::size_t k;  // from one to `row_length`
  array output;   // `k` elements for each row
  bool wants_indices;

  [[nodiscard]] bool key_is_scalar() const {
    return keys.size() == 1 && keys[0].key.length == 1 && keys[0].key.type != detail::scalar::text;
  }
};

}  // namespace muster::core
