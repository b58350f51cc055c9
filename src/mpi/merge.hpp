#pragma once

#include <cstddef>
#include <cstdint>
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
  /// A run's next code above its number, so that earlier runs win ties. A run that has ended is all ones.
  __extension__ using entrant = unsigned __int128;

  std::size_t leaves_;
  std::vector<entrant> losers_;  // of a tournament, in breadth-first order from 1, and then its leaves
  std::vector<std::uint64_t> next_;
};

}  // namespace muster::mpi_backend
