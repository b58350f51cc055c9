// A key function, on a Thrust vector where there is a GPU, in an application that has left an error
// uncleared.
#include <thrust/device_vector.h>

#include <vector>

#include <muster/muster.hpp>

/// CUB sorts these, and must neither fail over the application's error nor clear it.
bool sorts_beside_an_error() {
  void* memory = nullptr;
  if (cudaMalloc(&memory, std::size_t{1} << 50U) != cudaErrorMemoryAllocation) return false;
  std::vector<short> keys(2'000'000, 1);
  keys.back() = 0;
  std::vector<unsigned> order(keys.size());
  muster::argsort(muster::gpu, keys, order);
  return order.front() == keys.size() - 1 && cudaGetLastError() == cudaErrorMemoryAllocation;
}

int main() {
  auto const magnitude = [] __host__ __device__(int value) { return value < 0 ? -value : value; };
  std::vector values{3, -2, 1};
  if (muster::gpu_available()) {
    if (!sorts_beside_an_error()) return 1;
    thrust::device_vector<int> on_device = values;
    muster::sort_by(on_device, magnitude);
    thrust::copy(on_device.begin(), on_device.end(), values.begin());
  } else {
    muster::sort_by(values, magnitude);
  }
  return values == std::vector{1, -2, 3} ? 0 : 1;
}
