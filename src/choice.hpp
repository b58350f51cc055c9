// Whether work on host data is worth the trip to the GPU.
#pragma once

#include <cstddef>

#include <muster/choice.hpp>

namespace muster {

/// Only sorts do enough work for each byte. The rest read host memory faster than the bus carries it.
constexpr bool pays_for_transfer(operation what, std::size_t count, std::size_t record_size,
                                 std::size_t threads) {
  if (what == operation::reduction || what == operation::top_k) return false;
  return count >= (std::size_t{1} << 13U) && record_size <= 1024 && threads > 0;
}

}  // namespace muster
