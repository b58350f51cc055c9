// Merge path (Merrill and Garland): the elements and the segments' ends, merged into one list, are cut into
// equal shares. A share then takes about as long whatever segments it holds.
#pragma once

#include <cstddef>

#include "core/segments.hpp"
#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {

class merge_path {
 public:
  __device__ merge_path(core::segment_table const& table, std::size_t shares)
      : table_(table),
        segments_(table.count.get()),
        begin_(table[0]),
        end_(table.cost_before(segments_)),
        share_size_(core::divide_up(end_ - begin_, shares)) {}

  [[nodiscard]] __device__ std::size_t segments() const { return segments_; }
  [[nodiscard]] __device__ std::size_t begin_of(std::size_t share) const {
    return ::min(begin_ + share * share_size_, end_);
  }
  [[nodiscard]] __device__ std::size_t share_at(std::size_t point) const {
    return (point - begin_) / share_size_;
  }

  /// The segment whose work includes `point`, or `segments()`. The whole warp searches, 32 ways at a time.
  [[nodiscard]] __device__ std::size_t segment_at(std::size_t point) const {
    if (table_.offsets == nullptr) return point / (table_.row_length + core::segment_table::overhead);
    std::size_t found = 0;
    for (int shift = core::bit_width(segments_ / warp_size);; shift = ::max(shift - 5, 0)) {
      std::size_t const probe = found + (std::size_t{threadIdx.x % warp_size + 1} << shift);
      found += static_cast<std::size_t>(
                   __popc(__ballot_sync(~0U, probe <= segments_ && table_.cost_before(probe) <= point)))
               << shift;
      if (shift == 0) return found;
    }
  }

 private:
  core::segment_table const& table_;
  std::size_t segments_;
  std::size_t begin_;
  std::size_t end_;
  std::size_t share_size_;
};

}  // namespace muster::gpu_backend
