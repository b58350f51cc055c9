// Prints each contest as a row of ratios. Google Benchmark's own flags apply, such as
// --benchmark_filter=REGEX and --benchmark_out=FILE, whose JSON holds every peer's time in microseconds.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"

namespace {

class ratio_table : public benchmark::BenchmarkReporter {
 public:
  explicit ratio_table(double bandwidth) : bandwidth_(bandwidth) {}

  bool ReportContext(Context const& /*context*/) override {
    std::printf("%s, %.0f GB/s measured; median times in microseconds\n\n", muster::gpu_name().c_str(),
                bandwidth_ / 1e9);
    std::printf("%-50s %9s %9s  %-14s %6s %9s\n", "contest", "muster", "best peer", "", "ratio", "bandwidth");
    return true;
  }

  void ReportRuns(std::vector<Run> const& runs) override {
    for (Run const& run : runs) report(run);
    static_cast<void>(std::fflush(stdout));
  }

  void Finalize() override {
    std::printf("\n%-30s %8s %15s %7s\n", "family", "contests", "geometric mean", "worst");
    for (auto const& [family, ratios] : ratios_) {
      double logarithms = 0;
      for (double const ratio : ratios) logarithms += std::log(ratio);
      std::printf("%-30s %8zu %14.2fx %6.2fx\n", family.c_str(), ratios.size(),
                  std::exp(logarithms / static_cast<double>(ratios.size())),
                  *std::min_element(ratios.begin(), ratios.end()));
    }
  }

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  void report(Run const& run) {
    std::string const& name = run.run_name.function_name;
    if (run.counters.count("bytes") == 0) {
      std::printf("%-50s FAILED: %s\n", name.c_str(), run.report_label.c_str());
      failed_ = true;
      return;
    }
    benchmark::UserCounters peers = run.counters;
    double const bytes = peers.extract("bytes").mapped().value;
    auto const also = peers.extract("muster::cpu");
    auto const best = std::min_element(peers.begin(), peers.end(), [](auto const& a, auto const& b) {
      return a.second.value < b.second.value;
    });
    double const time = run.GetAdjustedRealTime();
    double const ratio = best->second.value / time;
    ratios_[name.substr(0, name.find('/'))].push_back(ratio);
    std::printf("%-50s %9.1f %9.1f  %-14s %5.2fx", name.c_str(), time, best->second.value,
                best->first.c_str(), ratio);
    if (bytes > 0) std::printf(" %8.0f%%", 100 * bytes / (time / 1e6) / bandwidth_);
    if (also) std::printf("  %s %.1f", also.key().c_str(), also.mapped().value);
    std::printf("\n");
  }

  double bandwidth_;
  std::map<std::string, std::vector<double>> ratios_;
  bool failed_ = false;
};

/// With no policy, host data goes to the GPU only once the work has repaid its start. The contests time what
/// follows.
void start_gpu_for_host_data() {
  std::vector<float> values(1 << 24);
  for (int sorts = 0; !muster::chooses_gpu(muster::operation::sort, 10'000, sizeof(float)); ++sorts) {
    if (sorts == 1000) throw std::runtime_error("host data does not reach the GPU");
    muster::sort(values);
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  try {
    if (!muster::gpu_available()) throw std::runtime_error("the benchmarks need a GPU");
    start_gpu_for_host_data();
    bench::add_reduction_contests();
    bench::add_sort_contests();
    bench::add_interface_contests();
    bench::add_workload_contests();
    bench::add_top_k_contests();
    bench::add_segment_contests();
    bench::add_group_contests();
    bench::add_host_sort_contests();
    bench::add_host_call_contests();
    benchmark::AddCustomContext("gpu", muster::gpu_name());
    double const bandwidth = bench::memory_bandwidth();
    benchmark::AddCustomContext("bytes_per_second", std::to_string(bandwidth));
    ratio_table table(bandwidth);
    benchmark::RunSpecifiedBenchmarks(&table);
    return table.failed() ? 1 : 0;
  } catch (std::exception const& error) {
    static_cast<void>(std::fprintf(stderr, "muster_benchmarks: %s\n", error.what()));
    return 1;
  }
}
