#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data.hpp"
#include "core/key_words.hpp"

namespace muster::cpu_backend {

/// Merges sorted runs stably on one thread, in a fraction of the time that sorting them takes.
class run_merger {
 public:
  /// Takes all the memory that `merge` needs.
  explicit run_merger(std::size_t runs);

  /// Run `r` is `[begins[r], ends[r])` of `records`, whose key is `words`. The runs lie in their order.
  void merge(core::column records, std::vector<core::key_word> const& words, std::size_t const* begins,
             std::size_t const* ends, std::byte* to);

 private:
  /// Codes are read a few at a time, which keeps that out of the tournament's way.
  struct cursor {
    static constexpr std::size_t batch = 32;
    std::size_t next;
    std::size_t end;
    // By position, modulo their number.
    std::uint64_t entrants[batch];
    std::uint64_t codes[batch];  // of the top word
  };

  class tournament;

  std::vector<std::uint64_t> losers_;  // in breadth-first order from 1, and then the leaves
  std::vector<cursor> cursors_;
};

}  // namespace muster::cpu_backend
