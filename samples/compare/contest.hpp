// The procedure that the CPU and the GPU share: check every method, and only then time them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <muster/span.hpp>

#include "problems.hpp"
#include "report.hpp"

namespace compare {

enum class output_use : std::uint8_t {
  written,
  in_place,  ///< The output starts as a copy of the input, made outside the timer.
  on_host,   ///< A GPU method that returns its answer to the host, as Thrust's reductions do.
};

template <class Input, class Output>
struct method {
  std::string name;
  std::function<void(muster::span<Input const> input, Output* output)> run;  // empty to time only transfers
  output_use use = output_use::written;
};

template <class Input, class Output>
using methods = std::vector<method<Input, Output>>;

/// No right answer consists of this byte.
inline constexpr unsigned char poison = 0xff;

/// `Bench` has the memory and the clock of one processor.
template <template <class, class> class Bench, class Input, class Output>
void hold_contest(problem<Input, Output> const& task, methods<Input, Output> const& entrants, report& out) {
  Bench<Input, Output> bench(task.input.size(), task.outputs);
  bench.load(task.checked_input());
  for (auto const& entrant : entrants) {
    out.progress(task.name + ": checking " + entrant.name);
    if (!task.is_right(bench.answer_of(entrant))) {
      throw std::runtime_error(task.name + ": " + entrant.name + " gave a wrong answer");
    }
  }
  bench.load(task.input);
  for (auto const& entrant : entrants) {
    out.progress(task.name + ": timing " + entrant.name);
    auto const error = task.error ? std::optional(task.error(bench.answer_of(entrant))) : std::nullopt;
    out.add(row{task.name, task.input.size(), entrant.name, bench.name(), bench.time(entrant), task.traffic,
                bench.peak_bytes_per_second(), error});
  }
}

/// The rows of one processor, for each problem.
struct contests {
  void (*sum)(problem<float, answer> const&, report&);
  void (*argmax)(problem<float, answer> const&, report&);
  void (*sort)(problem<record, record> const&, report&);
  void (*add_one)(problem<float, float> const&, report&);
};

extern contests const on_cpu;
extern contests const on_gpu;  // only in a build with CUDA

}  // namespace compare
