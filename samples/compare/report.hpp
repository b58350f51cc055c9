#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace compare {

struct timing {
  std::optional<double> seconds;  // with the data already in place
  std::optional<double> seconds_with_transfers;
};

struct row {
  std::string problem;
  std::size_t count = 0;
  std::string method;
  std::string device;
  timing time;
  std::size_t traffic = 0;
  std::optional<double> peak_bytes_per_second;
  std::optional<double> error;
};

enum class format : std::uint8_t { table, csv };

/// Prints each row to standard output as it comes, and progress to standard error.
class report {
 public:
  explicit report(format style) : style_(style) {}

  void add(row const& measured);

  /// A terminal shows the latest `activity` in place. A log gets a line for each once the run is long.
  void progress(std::string const& activity) const;

 private:
  format style_;
  std::string heading_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace compare
