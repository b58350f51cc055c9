// Peers that find the highest floats of each row. Which there are depends on what the benchmarks were built
// with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cuda_support.hpp"

namespace bench {

struct top_k_problem {
  float const* values;
  std::size_t rows;
  std::size_t length;
  std::size_t k;
  float* best;
  std::uint32_t* indices;  ///< Within each row. Null if only the values are wanted.
  peer_scratch scratch;
};

struct top_k_peer {
  std::string name;
  bool sorts;
  std::function<void()> run;
};

/// `DeviceTopK` and `DeviceBatchedTopK`, from CCCL 3.6.
std::vector<top_k_peer> cub_top_k_peers(top_k_problem const& problem);
std::vector<top_k_peer> raft_top_k_peers(top_k_problem const& problem);

}  // namespace bench
