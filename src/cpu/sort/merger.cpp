// A tournament of losers. An entrant is one number, the top of a run's next code above the run's number, so a
// match is a minimum and a maximum, and earlier runs win ties.
#include "cpu/sort/merger.hpp"

#include <algorithm>

#include "cpu/move.hpp"

namespace muster::cpu_backend {

class run_merger::tournament {
 public:
  tournament(run_merger& memory, std::vector<core::key_word> const& words)
      : words_(words),
        losers_(memory.losers_.data()),
        cursors_(memory.cursors_.data()),
        runs_(memory.cursors_.size()),
        leaves_(memory.losers_.size() / 2),
        run_bits_(core::bit_width(leaves_)) {
    std::uint64_t highest = 0;
    for (cursor const& run : memory.cursors_) {
      if (run.next == run.end) continue;
      lowest_ = std::min(lowest_, words.back().at(run.next));
      highest = std::max(highest, words.back().at(run.end - 1));
      count_ += run.end - run.next;
    }
    dropped_ = std::max(core::bit_width(highest - lowest_) + run_bits_ - 64, 0);
  }

  /// Whether entrants hold their whole keys.
  [[nodiscard]] bool is_exact() const { return dropped_ == 0 && words_.size() == 1; }

  template <bool IsExact, class Copy>
  void play(core::column records, std::byte* to, Copy copy) const {
    tournament const self = *this;  // which no store can then change
    std::uint64_t const run_mask = core::low_mask(run_bits_);
    auto const match = [&](std::uint64_t& winner, std::uint64_t& loser) {
      std::uint64_t const a = winner;
      std::uint64_t const b = loser;
      winner = std::min(a, b);
      loser = a ^ b ^ winner;
      if (!IsExact && __builtin_expect((a ^ b) <= run_mask, 0) && loser != ended &&
          precedes(cursors_[loser & run_mask], cursors_[winner & run_mask]))
        std::swap(winner, loser);
    };

    for (std::size_t run = 0; run < leaves_; ++run)
      losers_[leaves_ + run] = run < runs_ ? read_batch(run) : ended;
    // Winners rise first. Then, from the top, each gives way to the one that it beat.
    for (std::size_t node = leaves_ - 1; node > 0; --node) {
      std::uint64_t other = losers_[2 * node + 1];
      match(losers_[node] = losers_[2 * node], other);
    }
    std::uint64_t winner = losers_[1];
    for (std::size_t node = 1; node < leaves_; ++node)
      losers_[node] ^= losers_[2 * node] ^ losers_[2 * node + 1];

    for (std::size_t left = count_; left > 0; --left, to += records.stride) {
      std::size_t const run = winner & run_mask;
      cursor& source = self.cursors_[run];
      __builtin_prefetch(records.at(source.next + 3 * cursor::batch));
      __builtin_prefetch(to + 2048, 1);
      copy(to, records.at(source.next++));
      winner =
          source.next % cursor::batch != 0 ? source.entrants[source.next % cursor::batch] : read_batch(run);
      for (std::size_t node = (self.leaves_ + run) / 2; node > 0; node /= 2)
        match(winner, self.losers_[node]);
    }
  }

 private:
  /// No run has a number of all ones.
  static constexpr std::uint64_t ended = ~std::uint64_t{0};

  /// Returns the run's next entrant.
  [[nodiscard]] std::uint64_t read_batch(std::size_t number) const {
    cursor& run = cursors_[number];
    if (run.next == run.end) return ended;
    std::size_t const first = run.next / cursor::batch * cursor::batch;
    std::uint64_t codes[cursor::batch];
    words_.back().read_at(
        [first, last = run.end - 1](core::key_field const& field, int k) {
          return field.values.at(std::min(first + k, last));
        },
        codes);
    std::copy_n(codes, cursor::batch, run.codes);
    for (std::uint64_t& code : codes) code = (code - lowest_) >> dropped_ << run_bits_ | number;
    std::copy_n(codes, cursor::batch, run.entrants);
    if (run.end - first < cursor::batch) run.entrants[run.end - first] = ended;
    return run.entrants[run.next - first];
  }

  /// Whether `later` goes first all the same.
  [[nodiscard]] bool precedes(cursor const& later, cursor const& earlier) const {
    std::uint64_t const code = later.codes[later.next % cursor::batch];
    std::uint64_t const other = earlier.codes[earlier.next % cursor::batch];
    if (code != other || words_.size() == 1) return code < other;
    return core::precedes(words_.data(), words_.size(), later.next, earlier.next);
  }

  std::vector<core::key_word> const& words_;
  std::uint64_t* losers_;
  cursor* cursors_;
  std::size_t runs_;
  std::size_t leaves_;
  int run_bits_;
  int dropped_ = 0;
  std::uint64_t lowest_ = ~std::uint64_t{0};
  std::size_t count_ = 0;
};

run_merger::run_merger(std::size_t runs)
    : losers_(std::size_t{2} << core::bit_width(runs - 1)), cursors_(runs) {}

void run_merger::merge(core::column records, std::vector<core::key_word> const& words,
                       std::size_t const* begins, std::size_t const* ends, std::byte* to) {
  for (std::size_t run = 0; run < cursors_.size(); ++run) cursors_[run] = {begins[run], ends[run], {}, {}};
  tournament const game(*this, words);
  with_copier(records.stride, [&](auto copy) {
    game.is_exact() ? game.play<true>(records, to, copy) : game.play<false>(records, to, copy);
  });
}

}  // namespace muster::cpu_backend
