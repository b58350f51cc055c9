#include "stopwatch.hpp"

#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <limits>
#include <memory>

#include <muster/scratch.hpp>

#include "cuda_support.hpp"

namespace bench {
namespace {

class gpu_stopwatch {
 public:
  gpu_stopwatch() {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
    check(cudaMemset(filler_.data(), 1, filler_.size() * sizeof(int)));
  }
  gpu_stopwatch(gpu_stopwatch const&) = delete;
  gpu_stopwatch& operator=(gpu_stopwatch const&) = delete;
  ~gpu_stopwatch() {
    static_cast<void>(cudaEventDestroy(start_));
    static_cast<void>(cudaEventDestroy(stop_));
  }

  double seconds(clock_kind clock, std::function<void()> const& run) {
    if (clock == clock_kind::host) {
      check(cudaDeviceSynchronize());
      return host_seconds(run);
    }
    read_all(filler_);  // evicts the input from L2, and leaves no dirty lines for the entrant to write back
    check(cudaEventRecord(start_));
    run();
    check(cudaEventRecord(stop_));
    check(cudaEventSynchronize(stop_));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds / 1e3;
  }

  void read_all(buffer<int> const& values) {
    std::size_t bytes = storage_.size();
    check(cub::DeviceReduce::Sum(storage_.data(), bytes, values.data(), total_.data(), values.size()));
  }

 private:
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  buffer<int> filler_{std::size_t{64} << 20U};
  buffer<char> storage_{1 << 20};
  buffer<int> total_{1};
};

}  // namespace

stopwatch make_stopwatch() {
  return [watch = std::make_shared<gpu_stopwatch>()](clock_kind clock, std::function<void()> const& run) {
    return watch->seconds(clock, run);
  };
}

// Only when either pool holds so much that the other might run short.
void release_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaDeviceSynchronize());
  check(cudaMemGetInfo(&free, &total));
  cudaMemPool_t pool = nullptr;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  if (free > total / 10) return;
  check(cudaMemPoolTrimTo(pool, 0));
  muster::trim_scratch();
}

std::string cccl_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
}

double memory_bandwidth() {
  constexpr std::size_t bytes = std::size_t{1} << 30U;
  gpu_stopwatch watch;
  buffer<int> const from(bytes / sizeof(int));
  buffer<int> const to(bytes / sizeof(int));
  check(cudaMemset(from.data(), 0x5a, bytes));
  double best = 0;
  for (int repeat = 0; repeat < 7; ++repeat) {
    double const copy = watch.seconds(clock_kind::device, [&] {
      check(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault));
    });
    double const read = watch.seconds(clock_kind::device, [&] { watch.read_all(from); });
    best = std::max({best, 2 * bytes / copy, bytes / read});
  }
  return best;
}

}  // namespace bench
