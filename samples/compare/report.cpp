#include "report.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <iostream>
#include <stdexcept>

namespace compare {
namespace {

/// Empty if there is no value.
std::string text(char const* pattern, std::optional<double> value, double scale = 1) {
  std::array<char, 32> digits{};
  if (value) static_cast<void>(std::snprintf(digits.data(), digits.size(), pattern, *value * scale));
  return digits.data();
}

std::optional<double> ratio(std::optional<double> above, std::optional<double> below) {
  return above && below ? std::optional(*above / *below) : std::nullopt;
}

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

constexpr char const* erase_line = "\r\033[K";

}  // namespace

void report::add(row const& measured) {
  if (on_terminal()) std::cerr << erase_line;
  auto const rate = ratio(static_cast<double>(measured.traffic), measured.time.seconds);
  std::string const time = text("%.4f", measured.time.seconds, 1e3);
  std::string const gigabytes = text("%.1f", rate, 1e-9);
  std::string const share = text("%.1f", ratio(rate, measured.peak_bytes_per_second), 100);
  std::string const round_trip = text("%.4f", measured.time.seconds_with_transfers, 1e3);
  std::string const error = text("%.1e", measured.error);
  std::string const heading = measured.problem + ", " + std::to_string(measured.count) + " elements";

  if (style_ == format::csv) {
    if (heading_.empty()) {
      std::puts("problem,count,method,device,ms,gb_per_s,percent_of_peak,ms_with_transfers,relative_error");
    }
    std::printf("%s,%zu,%s,\"%s\",%s,%s,%s,%s,%s\n", measured.problem.c_str(), measured.count,
                measured.method.c_str(), measured.device.c_str(), time.c_str(), gigabytes.c_str(),
                share.c_str(), round_trip.c_str(), error.c_str());
  } else {
    constexpr char const* columns = "  %-30s %11s %8s %10s %18s %9s  %s\n";
    if (heading != heading_) {
      std::printf("%s%s\n", heading_.empty() ? "" : "\n", heading.c_str());
      std::printf(columns, "method", "ms", "GB/s", "% of peak", "ms with transfers",
                  error.empty() ? "" : "error", "on");
    }
    std::printf(columns, measured.method.c_str(), time.c_str(), gigabytes.c_str(), share.c_str(),
                round_trip.c_str(), error.c_str(), measured.device.c_str());
  }
  heading_ = heading;
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the results");
}

void report::progress(std::string const& activity) const {
  if (on_terminal()) {
    std::cerr << erase_line << activity << "...";
  } else if (std::chrono::steady_clock::now() - start_ > std::chrono::seconds(2)) {
    std::cerr << activity << "...\n";
  }
}

}  // namespace compare
