// The inner loops of the reductions. Each is compiled for several instruction sets, of which the loader picks
// the best.
#pragma once

#include <cstdint>

#include "core/encoding.hpp"
#include "cpu/keys.hpp"

namespace muster::cpu_backend {

std::uint8_t highest_rank(batch<std::uint8_t> keys, core::encoding<std::uint8_t> rank);
std::uint16_t highest_rank(batch<std::uint16_t> keys, core::encoding<std::uint16_t> rank);
std::uint32_t highest_rank(batch<std::uint32_t> keys, core::encoding<std::uint32_t> rank);
std::uint64_t highest_rank(batch<std::uint64_t> keys, core::encoding<std::uint64_t> rank);

/// A sum by floating-point additions of which none rounds, so no rounding mode matters. That is so if the
/// values' exponents lie close together, as they mostly do, and far from those at which subnormals or
/// infinities could arise.
struct unrounded_sum {
  double parts[2];
  bool is_exact;
};

unrounded_sum sum_unrounded(batch<std::uint32_t> floats);
unrounded_sum sum_unrounded(batch<std::uint64_t> doubles);

}  // namespace muster::cpu_backend
