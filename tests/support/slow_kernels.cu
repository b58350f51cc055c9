#include "support/slow_kernels.hpp"

#include <cuda/ptx>

namespace muster::test {
namespace {

/// Spins until `*released` is set, or for `nanoseconds`. Then writes `value` to each element.
__global__ void fill_late(int const volatile* released, unsigned long long nanoseconds, int* values,
                          int count, int value) {
  unsigned long long const start = cuda::ptx::get_sreg_globaltimer();
  while (threadIdx.x == 0 && (released == nullptr || *released == 0) &&
         cuda::ptx::get_sreg_globaltimer() - start < nanoseconds) {
  }
  __syncthreads();
  for (int i = 0; i < count; ++i) values[i] = value;
}

}  // namespace

void fill_soon(cudaStream_t queue, int* values, int count, int value) {
  fill_late<<<1, 1, 0, queue>>>(nullptr, 20'000'000, values, count, value);
  check(cudaGetLastError());
}

blockage::blockage(cudaStream_t queue, bool fills_gpu) : queue_(queue) {
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  fill_late<<<fills_gpu ? 2 * multiprocessors : 1, fills_gpu ? 1024 : 1, 0, queue>>>(
      released_.data(), 5'000'000'000, nullptr, 0, 0);
  check(cudaGetLastError());
}

blockage::~blockage() {
  *static_cast<int volatile*>(released_.data()) = 1;
  EXPECT_EQ(cudaStreamSynchronize(queue_), cudaSuccess);
}

}  // namespace muster::test
