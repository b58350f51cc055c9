// The contests that need a GPU.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "gpu/tuning/tuning.hpp"

namespace {

/// With no policy, host data goes to the GPU only once the work has repaid its start. The contests time what
/// follows.
void start_gpu_for_host_data() {
  std::vector<float> values(1 << 24);
  for (int sorts = 0; !muster::chooses_gpu(muster::operation::sort, 10'000, sizeof(float)); ++sorts) {
    if (sorts == 1000) throw std::runtime_error("host data does not reach the GPU");
    muster::sort(values);
  }
}

void apply_option(std::string const& option) {
  if (option == "--without_peers") return bench::leave_out_peers();
  if (option == "--generic_tuning")
    return muster::gpu_backend::use_tuner(muster::gpu_backend::generic_tuning);
  throw std::invalid_argument(
      option + " is neither one of Google Benchmark's options, nor --without_peers or --generic_tuning");
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    for (int i = 1; i < argc; ++i) apply_option(argv[i]);
    if (!muster::gpu_available()) throw std::runtime_error("the benchmarks need a GPU");
    start_gpu_for_host_data();
    bench::add_beyond_32_bits_contest();  // first, while the pools are empty
    bench::add_reduction_contests();
    bench::add_several_key_contests();
    bench::add_sort_contests();
    bench::add_short_key_contests();
    bench::add_separate_array_contests();
    bench::add_interface_contests();
    bench::add_workload_contests();
    bench::add_top_k_contests();
    bench::add_segment_reduction_contests();
    bench::add_segment_sort_contests();
    bench::add_segment_offset_contests();
    bench::add_group_contests();
    bench::add_host_sort_contests();
    bench::add_host_call_contests();
    benchmark::AddCustomContext("cccl", bench::cccl_version());
    benchmark::AddCustomContext("gpu", muster::gpu_name());
    double const bandwidth = bench::memory_bandwidth();
    benchmark::AddCustomContext("bytes_per_second", std::to_string(bandwidth));
    std::string const speed = std::to_string(static_cast<int>(bandwidth / 1e9)) + " GB/s measured";
    return bench::hold_contests(muster::gpu_name() + ", " + speed, bandwidth) ? 0 : 1;
  } catch (std::exception const& error) {
    static_cast<void>(std::fprintf(stderr, "muster_benchmarks: %s\n", error.what()));
    return 1;
  }
}
