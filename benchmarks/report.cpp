// Prints each contest as a row of ratios. Google Benchmark's own flags apply, such as
// --benchmark_filter=REGEX and --benchmark_out=FILE, whose JSON holds every peer's time in microseconds.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "contest.hpp"

namespace bench {
namespace {

class ratio_table : public benchmark::BenchmarkReporter {
 public:
  ratio_table(std::string machine, double bandwidth) : machine_(std::move(machine)), bandwidth_(bandwidth) {}

  bool ReportContext(Context const& /*context*/) override {
    std::printf("%s; median times in microseconds\n\n", machine_.c_str());
    std::printf("%-50s %9s %9s  %-22s %6s %9s\n", "contest", "muster", "best peer", "", "ratio", "bandwidth");
    return true;
  }

  void ReportRuns(std::vector<Run> const& runs) override {
    for (Run const& run : runs) report(run);
    static_cast<void>(std::fflush(stdout));
  }

  void Finalize() override {
    std::printf("\n%-30s %8s %15s %7s\n", "class", "contests", "geometric mean", "worst");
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
    double const time = run.GetAdjustedRealTime();
    std::printf("%-50s %9.1f", name.c_str(), time);
    auto const best = std::min_element(peers.begin(), peers.end(), [](auto const& a, auto const& b) {
      return a.second.value < b.second.value;
    });
    if (best != peers.end()) {
      double const ratio = best->second.value / time;
      ratios_[name.substr(0, name.find('/'))].push_back(ratio);
      std::printf(" %9.1f  %-22s %5.2fx", best->second.value, best->first.c_str(), ratio);
    }
    if (bytes > 0) std::printf(" %8.0f%%", 100 * bytes / (time / 1e6) / bandwidth_);
    if (also) std::printf("  %s %.1f", also.key().c_str(), also.mapped().value);
    std::printf("\n");
  }

  std::string machine_;
  double bandwidth_;
  std::map<std::string, std::vector<double>> ratios_;
  bool failed_ = false;
};

}  // namespace

bool hold_contests(std::string const& machine, double bandwidth) {
  ratio_table table(machine, bandwidth);
  benchmark::RunSpecifiedBenchmarks(&table);
  return !table.failed();
}

}  // namespace bench
