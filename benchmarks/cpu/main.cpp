// The contests of the CPU back end, which need no GPU.
#include <benchmark/benchmark.h>
#include <hwy/highway.h>
#include <omp.h>

#include <cstdint>
#include <fstream>
#include <string>

#include "contest.hpp"
#include "cpu/contests.hpp"
#include "stopwatch.hpp"

namespace bench {
namespace {

#ifdef __clang__
constexpr char const* compiler = __VERSION__;
#else
constexpr char const* compiler = "GCC " __VERSION__;
#endif

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "an unnamed processor";
}

}  // namespace

stopwatch make_stopwatch() {
  return [](clock_kind /*clock*/, std::function<void()> const& run) { return host_seconds(run); };
}

void release_memory() {}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  bench::add_cpu_sort_contests();
  bench::add_cpu_segment_contests();
  bench::add_cpu_group_contests();
  bench::add_cpu_busy_thread_contests();
  bench::add_cpu_hard_input_contests();
  std::int64_t const targets = hwy::SupportedTargets();  // the best has the lowest bit
  std::string const machine = std::to_string(omp_get_max_threads()) + " cores of " + bench::processor_name() +
                              ", with " + bench::compiler + " and Highway " + std::to_string(HWY_MAJOR) +
                              "." + std::to_string(HWY_MINOR) + "." + std::to_string(HWY_PATCH) + " on " +
                              hwy::TargetName(targets & -targets);
  benchmark::AddCustomContext("machine", machine);
  return bench::hold_contests(machine) ? 0 : 1;
}
