#pragma once

#include <cstddef>

#include "core/portable.hpp"

namespace muster::core {

/// The first index in `[begin, end)` for which `is_before` fails, or `end`.
template <class IsBefore>
MUSTER_PORTABLE std::size_t partition_point(std::size_t begin, std::size_t end, IsBefore is_before) {
  while (begin < end) {
    std::size_t const middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace muster::core
