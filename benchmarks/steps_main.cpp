// The contests of the library's own steps. They call its internals, so this program holds its objects.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>

#include <muster/muster.hpp>

#include "contest.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  try {
    bench::add_step_contests();
    return bench::hold_contests(muster::gpu_name()) ? 0 : 1;
  } catch (std::exception const& error) {
    static_cast<void>(std::fprintf(stderr, "muster_step_benchmarks: %s\n", error.what()));
    return 1;
  }
}
