// The sizes and the arguments of the reduction kernels, which the library plans and a user's file may
// compile.
#pragma once

#include <cstddef>
#include <cstdint>

#include <muster/detail/portable/fixed_point.hpp>
#include <muster/detail/portable/ranking.hpp>
#include <muster/detail/table.hpp>

namespace muster::detail::kernels {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned reduce_threads = 512;
inline constexpr unsigned reduce_blocks_per_multiprocessor = 2;
/// No block takes more. The float sum's 32-bit counters depend on that, and so do 32-bit positions in a
/// share.
inline constexpr std::size_t largest_share = (std::size_t{1} << 20U) - 1024;

/// The part of the input that one block reads.
struct share {
  column values;  // from the share's first element
  std::size_t begin;
  unsigned count;
  std::size_t total;  // of all shares
};

/// How many keys of one type share a read.
inline constexpr int most_keys_together = 4;

/// A multiple of 128, so that every share starts on a cache line if the array does.
MUSTER_PORTABLE std::size_t share_for(std::size_t count, std::size_t blocks) {
  return round_up(divide_up(count, blocks), 128);
}

struct shared_input {
  column values;
  live_count count;
  unsigned share_size;  // if the whole capacity is in use

  /// An empty share begins at zero.
  [[nodiscard]] MUSTER_PORTABLE share of_block(unsigned block, unsigned blocks) const {
    std::size_t const total = count.get();
    std::size_t const size = total == count.capacity ? share_size : share_for(total, blocks);
    std::size_t const begin = block * size;
    if (begin >= total) return {values, 0, 0, total};
    return {values.from(begin), begin, static_cast<unsigned>(total - begin < size ? total - begin : size),
            total};
  }
};

/// Where the blocks of a grid leave their partials. The last block sets `words` and `arrivals` back to zero.
struct grid_state {
  unsigned long long words[most_keys_together * sum_words<double>];
  unsigned arrivals;
  alignas(16) std::byte partials[13 << 10];
};

/// Where a kernel writes its result, four bytes at a time.
struct result_sink {
  void* address = nullptr;
  unsigned word_count = 0;
  bool is_mailbox = false;

  /// The `index`-th of `count` results.
  [[nodiscard]] MUSTER_PORTABLE result_sink part(unsigned index, unsigned count) const {
    unsigned const words = word_count / count;
    return {static_cast<std::byte*>(address) + std::size_t{index} * words * (is_mailbox ? 8 : 4), words,
            is_mailbox};
  }

  /// In a mailbox, each word travels with its own mark of arrival in one 8-byte store, so no fence is needed.
  MUSTER_PORTABLE void write(unsigned index, std::uint32_t word) const {
    if (is_mailbox) {
      static_cast<std::uint64_t volatile*>(address)[index] = std::uint64_t{1} << 32U | word;
    } else {
      static_cast<std::uint32_t*>(address)[index] = word;
    }
  }

  MUSTER_PORTABLE void write_pair(unsigned index, std::uint64_t words) const {
    write(2 * index, static_cast<std::uint32_t>(words));
    write(2 * index + 1, static_cast<std::uint32_t>(words >> 32U));
  }
};

/// Where a sum goes: to a result from its `first_word` on, or as its own words if `value_offset` is zero.
struct sum_sink {
  result_sink result;
  unsigned value_offset;
  unsigned first_word;
};

struct sum_task {
  shared_input input;
  grid_state* state;
  sum_sink sinks[most_keys_together];
};

/// The results that take the winners.
struct search_sinks {
  result_sink all;
  unsigned count;
  unsigned first;
  std::size_t value_offset;
  std::size_t value_size;
  report what;
};

/// `Searches` for each of `Keys` keys.
template <class Ranking, int Keys, int Searches>
struct search_task {
  shared_input input;
  grid_state* state;
  search_sinks sinks;
  Ranking rankings[Keys][Searches];
  column values[Keys];  // where a winner's value is
  candidate<typename Ranking::code>* block_partials;
};

}  // namespace muster::detail::kernels
