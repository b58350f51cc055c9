#include "mpi/merge.hpp"

#include <algorithm>

#include "cpu/move.hpp"

namespace muster::mpi_backend {

run_merger::run_merger(std::size_t runs)
    : leaves_(std::size_t{1} << core::bit_width(runs - 1)), losers_(2 * leaves_, ended), cursors_(runs) {}

void run_merger::merge(core::column records, core::key_word const& word,
                       std::vector<std::uint64_t> const& starts, std::byte* to) {
  auto const head_of = [&](std::size_t run) {
    cursor& at = cursors_[run];
    if (at.next == at.end) return ended;
    if (at.next % cursor::batch == 0 || at.next == starts[run]) {
      std::size_t const first = at.next / cursor::batch * cursor::batch;
      word.read_at([&](core::key_field const& field,
                       int k) { return field.values.at(std::min(first + k, at.end - 1)); },
                   at.codes);
    }
    return entrant{at.codes[at.next % cursor::batch], run};
  };
  for (std::size_t run = 0; run < cursors_.size(); ++run) {
    cursors_[run] = {starts[run], starts[run + 1], {}};
    losers_[leaves_ + run] = head_of(run);
  }
  // Winners rise first. Then, from the top, each gives way to the one that it beat.
  for (std::size_t node = leaves_ - 1; node > 0; --node)
    losers_[node] = std::min(losers_[2 * node], losers_[2 * node + 1]);
  entrant winner = losers_[1];
  for (std::size_t node = 1; node < leaves_; ++node)
    losers_[node] = std::max(losers_[2 * node], losers_[2 * node + 1]);

  cpu_backend::with_copier(records.stride, [&](auto copy) {
    for (std::size_t place = 0; place < starts.back(); ++place) {
      std::size_t const run = winner.second;
      __builtin_prefetch(records.at(cursors_[run].next + 2 * cursor::batch));
      copy(to + place * records.stride, records.at(cursors_[run].next++));
      winner = head_of(run);
      for (std::size_t node = (leaves_ + run) / 2; node > 0; node /= 2) {
        // A branch here would be mispredicted half the time.
        entrant& loser = losers_[node];
        std::uint64_t const swaps = 0 - (static_cast<std::uint64_t>(loser.first < winner.first) |
                                         (static_cast<std::uint64_t>(loser.first == winner.first) &
                                          static_cast<std::uint64_t>(loser.second < winner.second)));
        entrant const change{(loser.first ^ winner.first) & swaps, (loser.second ^ winner.second) & swaps};
        loser = {loser.first ^ change.first, loser.second ^ change.second};
        winner = {winner.first ^ change.first, winner.second ^ change.second};
      }
    }
  });
}

}  // namespace muster::mpi_backend
