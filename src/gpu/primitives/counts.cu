#include "gpu/primitives/counts.hpp"

#include <cstdint>

#include "gpu/runtime/launch.cuh"

namespace muster::gpu_backend {
namespace {

__global__ void scale_count(previous_kernel const previous, core::live_count const records,
                            std::size_t const length, std::size_t const each, std::uint64_t* scaled) {
  previous.await();
  *scaled = records.get() / length * each;
}

}  // namespace

core::live_count count_by_rows(job& work, core::live_count records, std::size_t length, std::size_t each) {
  std::size_t const capacity = records.capacity / length * each;
  if (records.address == nullptr) return {capacity};
  auto* const scaled = work.scratch<std::uint64_t>(1);
  launch(work, scale_count, {1, 1}, records, length, each, scaled);
  return {capacity, scaled, true};
}

}  // namespace muster::gpu_backend
