// A key function, on a Thrust vector where there is a GPU.
#include <thrust/device_vector.h>

#include <vector>

#include <muster/muster.hpp>

int main() {
  auto const magnitude = [] __host__ __device__(int value) { return value < 0 ? -value : value; };
  std::vector values{3, -2, 1};
  if (muster::gpu_available()) {
    thrust::device_vector<int> on_device = values;
    muster::sort_by(on_device, magnitude);
    thrust::copy(on_device.begin(), on_device.end(), values.begin());
  } else {
    muster::sort_by(values, magnitude);
  }
  return values == std::vector{1, -2, 3} ? 0 : 1;
}
