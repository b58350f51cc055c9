// Where each rank must cut its sorted records so that every rank receives exactly as many as it has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/key_words.hpp"
#include "mpi/rank_set.hpp"

namespace muster::mpi_backend {

/// Finds the key at each rank's first place, four bits at a time, from counts alone: no key crosses the
/// network, and no distribution of keys takes longer than another. Records that tie with it are then shared
/// out in rank order.
class cut_search {
 public:
  /// Takes all the memory that `run` needs.
  explicit cut_search(std::size_t ranks);

  /// Collective. Returns where the records for each rank begin, and then `count`.
  std::vector<std::uint64_t> const& run(rank_set const& ranks, std::vector<core::key_word> const& words,
                                        std::size_t count);

 private:
  static constexpr int digit_bits = 4;
  static constexpr std::size_t digits = 1U << digit_bits;

  /// False once every cut is known.
  bool narrow(rank_set const& ranks, core::key_word const& word, int shift);

  // By rank. Its cut lies among this rank's records `[low, high)`, whose keys agree in the bits seen so far.
  // Of all ranks' records in that doubt, `wanted` come before it.
  std::vector<std::uint64_t> low_;
  std::vector<std::uint64_t> high_;
  std::vector<std::uint64_t> wanted_;
  std::vector<std::uint64_t> before_;
  // By rank and digit: how many in doubt have a lower one.
  std::vector<std::uint64_t> here_;
  std::vector<std::uint64_t> everywhere_;
};

}  // namespace muster::mpi_backend
