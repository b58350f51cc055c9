// A contest times muster and its peers on one input, in one run, after checking that each gives the right
// answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

enum class clock_kind : std::uint8_t {
  device,  ///< CUDA events around work queued on the default stream, with a cold L2 cache.
  host,    ///< How long the caller waits, starting from an idle GPU.
};

struct entrant {
  std::string name;
  std::function<void()> run;
  /// Whether the run that has just finished gave the right answer. Empty for a yardstick that has none to
  /// give.
  std::function<bool()> is_right;
};

struct contest {
  clock_kind clock = clock_kind::device;
  /// The least that must cross the GPU's memory bus; zero where that is beside the point.
  std::size_t bytes = 0;
  /// Restores the input, outside the timer. May be empty.
  std::function<void()> reset;
  entrant muster;
  std::vector<entrant> peers;
  /// "muster::cpu", where that is timed and reported too, but not as a peer.
  std::vector<entrant> also{};
};

/// Registers "family/name". `set_up` makes the input and hands a contest to its argument, while the input
/// lives.
using referee = std::function<void(contest const&)>;
void add_contest(std::string const& family, std::string const& name,
                 std::function<void(referee const&)> set_up);

/// Holds those that the command line selects, and prints their ratios. False if any failed. `bandwidth` is
/// needed only by contests that count bytes.
bool hold_contests(std::string const& machine, double bandwidth = 0);

/// From now on only muster is checked and timed, which is enough to compare two builds or tunings.
void leave_out_peers();

/// Bytes a second, the better of a large copy and a large read.
double memory_bandwidth();

/// That of the peers, such as "3.0".
std::string cccl_version();

/// "2^24" for a power of two, and the plain number otherwise.
std::string count_name(std::size_t count);

/// A family is a class of input. Tiny inputs and those nearly in order have their own, so that they lift no
/// mean.
std::string class_of(std::string const& family, std::size_t count, bool is_presorted = false);

void add_reduction_contests();
void add_several_key_contests();
void add_sort_contests();
void add_beyond_32_bits_contest();
void add_short_key_contests();
void add_separate_array_contests();
void add_interface_contests();
void add_workload_contests();
void add_top_k_contests();
void add_segment_reduction_contests();
void add_segment_sort_contests();
void add_segment_offset_contests();
void add_group_contests();
void add_host_sort_contests();
void add_host_call_contests();
void add_step_contests();

}  // namespace bench
