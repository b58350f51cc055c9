// Where a call with no policy runs when its data is in host memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/config.hpp>

namespace muster {

enum class operation : std::uint8_t {
  sort,            ///< `sort`, `sort_by`, `sort_into` and `argsort`.
  segmented_sort,  ///< `segmented_sort_by`. With segments of 1,000 and more on average, it counts as a sort.
  by_key,          ///< `sum_by_key` and its kin.
  top_k,           ///< `top_k` and its kin.
  reduction,       ///< Sums and extremes, segmented or not, `segment_offsets` and `permute`.
};

/// Whether that operation on `count` host records would now go to the GPU, given the threads that OpenMP
/// allows and what the GPU's start would still cost.
[[nodiscard]] MUSTER_API bool chooses_gpu(operation what, std::size_t count, std::size_t record_size);

}  // namespace muster
