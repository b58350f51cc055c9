// Whether work on host data is worth the trip to the GPU.
#pragma once

#include <cstddef>

namespace muster {

/// Only sorts do enough work for each byte. A sum or an extreme reads host memory faster than the bus carries
/// it, and so does a sort of wide records, which the CPU moves only once.
constexpr bool sort_pays_for_transfer(std::size_t count, std::size_t record_size) {
  return count >= (std::size_t{1} << 14U) && record_size <= 32;
}

}  // namespace muster
