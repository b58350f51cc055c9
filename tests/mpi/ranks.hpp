// Every rank makes the whole input and the whole answer, and takes its own part of each.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include <muster/mpi.hpp>

#include "support/each_way.hpp"

namespace muster::test {

inline std::size_t my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return static_cast<std::size_t>(rank);
}

inline std::size_t rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return static_cast<std::size_t>(size);
}

enum class split : std::uint8_t { even, uneven, odd_ranks_empty, all_on_the_last };
inline constexpr std::array all_splits{split::even, split::uneven, split::odd_ranks_empty,
                                       split::all_on_the_last};

template <class T>
std::vector<T> my_part(std::vector<T> const& whole, split how) {
  std::mt19937_64 random(whole.size());
  std::vector<std::size_t> cuts{0};
  for (std::size_t rank = 1; rank < rank_count(); ++rank) {
    std::size_t const step = how == split::odd_ranks_empty ? std::min(rank + rank % 2, rank_count()) : rank;
    cuts.push_back(how == split::uneven            ? random() % (whole.size() + 1)
                   : how == split::all_on_the_last ? 0
                                                   : whole.size() * step / rank_count());
  }
  cuts.push_back(whole.size());
  std::sort(cuts.begin(), cuts.end());
  return {whole.begin() + static_cast<std::ptrdiff_t>(cuts[my_rank()]),
          whole.begin() + static_cast<std::ptrdiff_t>(cuts[my_rank() + 1])};
}

}  // namespace muster::test

#define MUSTER_RUN_ON_RANKS(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(way::on_cpu, way::gpu_device_data), name_of)
