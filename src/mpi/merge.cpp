#include "mpi/merge.hpp"

#include <algorithm>

#include "cpu/move.hpp"

namespace muster::mpi_backend {

run_merger::run_merger(std::size_t runs)
    : leaves_(std::size_t{1} << core::bit_width(runs - 1)), losers_(2 * leaves_, ~entrant{0}), next_(runs) {}

void run_merger::merge(core::column records, core::key_word const& word,
                       std::vector<std::uint64_t> const& starts, std::byte* to) {
  auto const head_of = [&](std::size_t run) {
    return next_[run] < starts[run + 1] ? entrant{word.at(next_[run])} << 64U | run : ~entrant{0};
  };
  for (std::size_t run = 0; run < next_.size(); ++run)
    next_[run] = starts[run], losers_[leaves_ + run] = head_of(run);
  // Winners rise first. Then, from the top, each gives way to the one that it beat.
  for (std::size_t node = leaves_ - 1; node > 0; --node)
    losers_[node] = std::min(losers_[2 * node], losers_[2 * node + 1]);
  entrant winner = losers_[1];
  for (std::size_t node = 1; node < leaves_; ++node)
    losers_[node] = std::max(losers_[2 * node], losers_[2 * node + 1]);

  cpu_backend::with_copier(records.stride, [&](auto copy) {
    for (std::size_t place = 0; place < starts.back(); ++place) {
      auto const run = static_cast<std::size_t>(winner);
      __builtin_prefetch(records.at(next_[run]) + 512);
      copy(to + place * records.stride, records.at(next_[run]++));
      winner = head_of(run);
      for (std::size_t node = (leaves_ + run) / 2; node > 0; node /= 2) {
        // Without a branch, which would be mispredicted half the time.
        entrant const change = (losers_[node] ^ winner) &
                               static_cast<entrant>(-static_cast<std::int64_t>(losers_[node] < winner));
        losers_[node] ^= change;
        winner ^= change;
      }
    }
  });
}

}  // namespace muster::mpi_backend
