// Whether work on host data is worth the trip to the GPU.
#pragma once

#include <cstddef>

#include <muster/choice.hpp>

namespace muster {

/// The GPU's time is that of the bus, and so grows with the records' size, while the CPU's falls with its
/// threads. Only what must sort does enough work for each byte: the rest read host memory faster than the bus
/// carries it.
constexpr bool pays_for_transfer(operation what, std::size_t count, std::size_t record_size,
                                 std::size_t threads) {
  switch (what) {
    case operation::sort: return count >= 4096 && record_size * threads <= 2560;
    case operation::by_key: return count >= 2048 && record_size * threads <= 4096;
    case operation::segmented_sort: return count >= 16'384 && record_size * threads <= 128;
    default: return false;
  }
}

}  // namespace muster
