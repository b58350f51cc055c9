// The CPU's rows: what one would write without thinking of speed, and muster on all cores.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "../measure.hpp"
#include "contest.hpp"

namespace compare {
namespace {

template <class Input, class Output>
class cpu_bench {
 public:
  cpu_bench(std::size_t inputs, std::size_t outputs) : input_(nullptr, inputs), output_(outputs) {}

  [[nodiscard]] static std::string name() { return "CPU"; }
  [[nodiscard]] static std::optional<double> peak_bytes_per_second() { return std::nullopt; }

  void load(std::vector<Input> const& input) { input_ = {input.data(), input.size()}; }

  Output const* answer_of(method<Input, Output> const& entrant) {
    std::memset(output_.data(), poison, output_.size() * sizeof(Output));
    run(entrant);
    return output_.data();
  }

  timing time(method<Input, Output> const& entrant) {
    return {sample::median_seconds([&] { return run(entrant); }), std::nullopt};
  }

 private:
  double run(method<Input, Output> const& entrant) {
    if (entrant.use == output_use::in_place) {
      std::memcpy(output_.data(), input_.data(), input_.size() * sizeof(Input));
    }
    auto const start = std::chrono::steady_clock::now();
    entrant.run(input_, output_.data());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  muster::span<Input const> input_;
  std::vector<Output> output_;
};

void sum(problem<float, answer> const& task, report& out) {
  auto const loop = [](auto values, answer* total) {
    total->value = std::accumulate(values.data(), values.data() + values.size(), 0.0F);
  };
  auto const library = [](auto values, answer* total) { muster::sum_into(muster::cpu, values, total); };
  hold_contest<cpu_bench>(task, {{"CPU loop", loop}, {"muster on the CPU", library}}, out);
}

void argmax(problem<float, answer> const& task, report& out) {
  auto const loop = [](auto values, answer* found) {
    found->index = 0;
    float best = values.data()[0];
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (values.data()[i] <= best) continue;
      best = values.data()[i];
      found->index = i;
    }
  };
  auto const library = [](auto values, answer* found) { muster::argmax_into(muster::cpu, values, found); };
  hold_contest<cpu_bench>(task, {{"CPU loop", loop}, {"muster on the CPU", library}}, out);
}

void sort(problem<record, record> const& task, report& out) {
  auto const standard = [](auto input, record* records) {
    std::stable_sort(records, records + input.size(),
                     [](auto const& a, auto const& b) { return a.key < b.key; });
  };
  auto const library = [](auto input, record* sorted) {
    muster::sort_into(muster::cpu, input, muster::span(sorted, input.size()), &record::key);
  };
  hold_contest<cpu_bench>(
      task, {{"std::stable_sort", standard, output_use::in_place}, {"muster on the CPU", library}}, out);
}

void add_one(problem<float, float> const& task, report& out) {
  auto const loop = [](auto input, float* values) {
    for (std::size_t i = 0; i < input.size(); ++i) values[i] += 1;
  };
  hold_contest<cpu_bench>(task, {{"CPU loop", loop, output_use::in_place}}, out);
}

}  // namespace

contests const on_cpu{sum, argmax, sort, add_one};

}  // namespace compare
