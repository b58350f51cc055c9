// Sets a CPU loop, the hand-written kernels, Thrust, CUB and muster side by side.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <limits>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <muster/device.hpp>

#include "../parse_count.hpp"
#include "contest.hpp"

namespace compare {
namespace {

constexpr char const* usage =
    "usage: compare [PROBLEM...] [--count N] [--csv]\n"
    "  sum       add floats (2^28 by default)\n"
    "  argmax    find the largest float (2^28)\n"
    "  sort      sort 32-byte records by a float member (2^24)\n"
    "  add_one   add one to each float (2^24)\n"
    "  --count   how many elements, such as 1000000 or 2^20\n"
    "  --csv     print comma-separated values\n"
    "With no PROBLEM, all four run. Without a GPU, only the CPU's rows are printed.\n";

struct options {
  std::vector<std::string> problems;
  std::optional<std::size_t> count;
  format style = format::table;
  bool help = false;
};

options parse(std::vector<std::string> const& words) {
  std::vector<std::string> const known{"sum", "argmax", "sort", "add_one"};
  options chosen;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (std::count(known.begin(), known.end(), words[i]) != 0) {
      chosen.problems.push_back(words[i]);
    } else if (words[i] == "--count") {
      if (++i == words.size()) throw std::runtime_error("--count needs a value");
      chosen.count = sample::parse_count(words[i], std::numeric_limits<std::uint32_t>::max());
    } else if (words[i] == "--csv") {
      chosen.style = format::csv;
    } else if (words[i] == "--help" || words[i] == "-h") {
      chosen.help = true;
    } else {
      throw std::runtime_error("unexpected argument '" + words[i] + "'; try --help");
    }
  }
  if (chosen.problems.empty()) chosen.problems = known;
  return chosen;
}

std::vector<contests> available_processors() {
#ifdef MUSTER_WITH_CUDA
  if (muster::gpu_available()) return {on_cpu, on_gpu};
#endif
  std::cerr << "There is no GPU to use, so only the CPU's rows follow.\n";
  return {on_cpu};
}

void run(options const& chosen) {
  std::vector<contests> const processors = available_processors();
  report out(chosen.style);
  auto const hold = [&](auto contest, auto const& task) {
    for (contests const& processor : processors) (processor.*contest)(task, out);
  };
  std::size_t const to_reduce = chosen.count.value_or(std::size_t{1} << 28U);
  std::size_t const to_move = chosen.count.value_or(std::size_t{1} << 24U);
  for (std::string const& name : chosen.problems) {
    out.progress(name + ": making the input");
    if (name == "sum") hold(&contests::sum, sum_problem(to_reduce));
    if (name == "argmax") hold(&contests::argmax, argmax_problem(to_reduce));
    if (name == "sort") hold(&contests::sort, sort_problem(to_move));
    if (name == "add_one") hold(&contests::add_one, add_problem(to_move, 1));
  }
}

}  // namespace
}  // namespace compare

int main(int argc, char** argv) try {
  compare::options const chosen = compare::parse({argv + 1, argv + argc});
  if (chosen.help) {
    std::cout << compare::usage;
  } else {
    compare::run(chosen);
  }
  return 0;
} catch (std::bad_alloc const& error) {
  std::cerr << "compare: out of memory (" << error.what() << "); try a smaller --count\n";
  return 1;
} catch (std::exception const& error) {
  std::cerr << "compare: " << error.what() << '\n';
  return 1;
}
