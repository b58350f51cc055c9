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
    case operation::by_key: return count >= 4096 && record_size * threads <= 4096;
    case operation::segmented_sort: return count >= 16'384 && record_size * threads <= 128;
    case operation::reduction:
    case operation::top_k: break;
  }
  return false;
}

/// `chooses_gpu` for a call that is about to run, whose work counts towards the GPU's start.
bool commits_to_gpu(operation what, std::size_t count, std::size_t record_size);

/// Long segments are as much work as one sort. Near 2^32 records the GPU would refuse them, so they count as
/// what stays on the CPU.
constexpr operation segmented_sort_as(std::size_t count, std::size_t segments) {
  if (count > 4'000'000'000) return operation::reduction;
  return count / 1000 >= segments ? operation::sort : operation::segmented_sort;
}

}  // namespace muster
