#pragma once

#include <cstddef>

#include "gpu/runtime/job.hpp"

namespace muster::gpu_backend {

/// CUB's radix sort of tags.
template <class Code, class Index>
struct radix_tags {
  Code* codes[2];
  Index* order[2];

  /// Sorts the first arrays by `bits` bits, swapping each pair if its second array ends up with the result.
  void sort(job& work, std::size_t count, int bits);
};

}  // namespace muster::gpu_backend
