#include "mpi/cuts.hpp"

#include <algorithm>
#include <numeric>

#include "core/search.hpp"

namespace muster::mpi_backend {

cut_search::cut_search(std::size_t ranks)
    : low_(ranks + 1),
      high_(ranks),
      wanted_(ranks),
      before_(ranks),
      here_(ranks * digits),
      everywhere_(ranks * digits) {}

bool cut_search::narrow(rank_set const& ranks, core::key_word const& word, int shift) {
  for (std::size_t i = 0; i < here_.size(); ++i) {
    std::size_t const low = low_[i / digits];
    everywhere_[i] = here_[i] =
        core::partition_point(low, high_[i / digits],
                              [&](std::size_t at) { return (word.at(at) >> shift) % digits < i % digits; }) -
        low;
  }
  ranks.add_up(everywhere_.data(), everywhere_.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    std::size_t i = rank * digits;
    while ((i + 1) % digits != 0 && everywhere_[i + 1] <= wanted_[rank]) ++i;
    if ((i + 1) % digits != 0) high_[rank] = low_[rank] + here_[i + 1];
    low_[rank] += here_[i];
    wanted_[rank] -= everywhere_[i];
  }
  return std::ranges::any_of(wanted_, [](std::uint64_t records) { return records > 0; });
}

std::vector<std::uint64_t> const& cut_search::run(rank_set const& ranks,
                                                  std::vector<core::key_word> const& words,
                                                  std::size_t count) {
  wanted_[ranks.rank()] = count;
  ranks.add_up(wanted_.data(), wanted_.size());
  std::exclusive_scan(wanted_.begin(), wanted_.end(), wanted_.begin(), std::uint64_t{0});
  std::ranges::fill(high_, count);
  low_.back() = count;

  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    for (int shift = static_cast<int>(core::round_up(word->bits, digit_bits)) - digit_bits; shift >= 0;
         shift -= digit_bits) {
      if (!narrow(ranks, *word, shift)) return low_;
    }
  }
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) before_[rank] = high_[rank] - low_[rank];
  ranks.add_before(before_);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    low_[rank] = std::min(low_[rank] + (wanted_[rank] - std::min(wanted_[rank], before_[rank])), high_[rank]);
  }
  return low_;
}

}  // namespace muster::mpi_backend
