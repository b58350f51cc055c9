#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/data.hpp"
#include "core/key_words.hpp"

namespace muster::mpi_backend {

/// Merges sorted runs stably on one thread, which takes half as long as sorting them.
class run_merger {
 public:
  /// Takes all the memory that `merge` needs.
  explicit run_merger(std::size_t runs);

  /// Run `r` is `[starts[r], starts[r + 1])` of `records`, whose key is `word`.
  void merge(core::column records, core::key_word const& word, std::vector<std::uint64_t> const& starts,
             std::byte* to);

 private:
  /// A run's next code and its number, so that earlier runs win ties.
  using entrant = std::pair<std::uint64_t, std::uint64_t>;
  static constexpr entrant ended{~std::uint64_t{0}, ~std::uint64_t{0}};

  /// Codes are read a few at a time, which keeps that out of the tournament's way.
  struct cursor {
    static constexpr std::size_t batch = 16;
    std::size_t next;
    std::size_t end;
    std::uint64_t codes[batch];  // by position, modulo their number
  };

  std::size_t leaves_;
  std::vector<entrant> losers_;  // of a tournament, in breadth-first order from 1, and then its leaves
  std::vector<cursor> cursors_;
};

}  // namespace muster::mpi_backend
