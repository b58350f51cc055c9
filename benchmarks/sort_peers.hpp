// What an expert would write with Thrust and CUB to sort records in place, stably, with scratch at the ready.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda_support.hpp"
#include "sort_records.hpp"

namespace bench {

/// Enough for any peer: a copy of the records, two arrays each of keys and indices, and CUB's own needs.
constexpr std::size_t peer_scratch_bytes(std::size_t count, std::size_t record_size) {
  return count * (record_size + 26) + (std::size_t{16} << 20U);
}

/// Defined in sort_peers.cu, which is compiled once for each size.
template <class Key, std::size_t Size>
struct sort_peers {
  using item = record<Key, Size>;
  /// CUB's radix sort stops compiling above 48 bytes.
  static constexpr bool has_radix = Size <= 48;

  /// `thrust::stable_sort` with a comparator.
  static void merge(item* records, std::size_t count, peer_scratch scratch);
  /// CUB's radix sort of the records themselves.
  static void radix(item* records, std::size_t count, peer_scratch scratch);
  /// CUB's radix sort of (key, index) pairs, a gather and a copy back.
  static void gather(item* records, std::size_t count, peer_scratch scratch);
};

}  // namespace bench
