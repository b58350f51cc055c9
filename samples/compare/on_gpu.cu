// The GPU's rows: each hand-written kernel, Thrust, CUB and muster.
#include <string>
#include <utility>

#include <muster/handwritten.hpp>
#include <muster/muster.hpp>

#include "gpu_bench.hpp"
#include "peers.hpp"

namespace compare {
namespace {

namespace handwritten = muster::handwritten;

/// `run_rung(kernel, input, output)` calls one kernel of the ladder.
template <class Input, class Output, class Ladder, class RunRung, class Library>
void climb(problem<Input, Output> const& task, Ladder const& ladder, RunRung const& run_rung,
           methods<Input, Output> const& peers, Library const& library, report& out) {
  methods<Input, Output> entrants;
  for (auto const& rung : ladder) {
    entrants.push_back(
        {std::string("hand-written ") + rung.idea,
         [&](muster::span<Input const> input, Output* output) { run_rung(rung.run, input, output); }});
  }
  entrants.insert(entrants.end(), peers.begin(), peers.end());
  entrants.push_back({"muster", library});
  hold_contest<gpu_bench>(task, entrants, out);
}

muster::policy queued() { return muster::on(cudaStreamLegacy); }

void sum(problem<float, answer> const& task, report& out) {
  handwritten::reduction_scratch scratch(task.input.size());
  auto const rung = [&](auto kernel, auto values, answer* total) {
    kernel(values, &total->value, scratch, nullptr);
  };
  auto const library = [](auto values, answer* total) { muster::sum_into(queued(), values, total); };
  climb(task, handwritten::sums, rung, sum_peers(), library, out);
}

void argmax(problem<float, answer> const& task, report& out) {
  handwritten::reduction_scratch scratch(task.input.size());
  auto const rung = [&](auto kernel, auto values, answer* found) {
    kernel(values, &found->index, scratch, nullptr);
  };
  auto const library = [](auto values, answer* found) { muster::argmax_into(queued(), values, found); };
  climb(task, handwritten::argmaxes, rung, argmax_peers(), library, out);
}

void sort(problem<record, record> const& task, report& out) {
  handwritten::sort_scratch scratch(task.input.size());
  auto const rung = [&](auto kernel, auto input, record* sorted) {
    kernel(handwritten::sort_request(input, sorted, &record::key), scratch, nullptr);
  };
  auto const library = [](auto input, record* sorted) {
    muster::sort_into(queued(), input, muster::span(sorted, input.size()), &record::key);
  };
  climb(task, handwritten::sorts, rung, sort_peers(task.input.size()), library, out);
}

// One addition for eight bytes moved: all the time goes on memory.
__global__ void increment(float* values, std::size_t count) {
  std::size_t const i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] += 1;
}

// Not inlined, or the compiler would turn the branch below into a select.
__device__ __noinline__ float one_plus_magnitude(float value) { return 1 + fabsf(value); }
__device__ __noinline__ float one_minus_magnitude(float value) { return 1 - fabsf(value); }

// The same result by way of a branch. Signs are random, so nearly every warp runs both sides in turn.
__global__ void increment_with_branch(float* values, std::size_t count) {
  std::size_t const i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[i] < 0 ? one_minus_magnitude(values[i]) : one_plus_magnitude(values[i]);
}

void add_one(problem<float, float> const& task, report& out) {
  hold_contest<gpu_bench>(add_problem(task.input.size(), 0), {{"transfers alone", {}, output_use::in_place}},
                          out);
  auto const launching = [](char const* name, decltype(&increment) kernel) {
    auto const run = [kernel](muster::span<float const> input, float* values) {
      kernel<<<sample::blocks_for(input.size()), sample::block_threads>>>(values, input.size());
      check(cudaGetLastError());
    };
    return method<float, float>{name, run, output_use::in_place};
  };
  hold_contest<gpu_bench>(
      task, {launching("kernel", increment), launching("kernel with a branch", increment_with_branch)}, out);
}

}  // namespace

contests const on_gpu{sum, argmax, sort, add_one};

}  // namespace compare
