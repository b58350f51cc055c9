// Host sorts that are cheap to check, for tests of where they run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <muster/muster.hpp>

#include "support/thread_limit.hpp"

namespace muster::test {

/// Sorts a shuffle of the numbers below `count`, which must be a power of two, and says whether they came
/// out.
template <class Integer>
bool sorts_shuffle(policy const& how, Integer* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<Integer>(i * 2'654'435'761U & (count - 1));
  sort(how, span(values, count));
  for (std::size_t i = 0; i < count; ++i) {
    if (static_cast<std::size_t>(values[i]) != i) return false;
  }
  return true;
}

inline bool sorts_shuffle(policy const& how, std::size_t count) {
  std::vector<std::uint32_t> values(count);
  return sorts_shuffle(how, values.data(), count);
}

/// A sort with no policy that by itself repays the start of CUDA, and so tries the GPU.
inline bool sorts_enough_to_start_cuda() {
  thread_limit const limit(1);
  return sorts_shuffle(automatic, std::size_t{1} << 24U);
}

inline bool small_sorts_choose_gpu() { return chooses_gpu(operation::sort, 10'000, 4); }

/// Brings the process to where calls with no policy choose the GPU. Another process on it may delay that.
inline bool warm_up_gpu() {
  for (int attempt = 0; attempt < 20 && !small_sorts_choose_gpu(); ++attempt) {
    if (!sorts_enough_to_start_cuda()) return false;
  }
  return small_sorts_choose_gpu();
}

}  // namespace muster::test
