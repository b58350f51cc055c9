// Very many elements, and very many calls.
#include <malloc.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

#include <cstdint>
#include <vector>

#include <muster/muster.hpp>

#include "support/cuda_check.hpp"
#include "support/gpu.hpp"

namespace muster::test {

struct alignas(2) counter {
  std::uint8_t low;   // the index, modulo 251
  std::uint8_t high;  // the index over 251, cut short
};

constexpr std::size_t laps = (std::size_t{1} << 32U) / 251 + 2;
constexpr std::size_t many = laps * 251;

struct count_up {
  __device__ counter operator()(std::size_t i) const {
    return {static_cast<std::uint8_t>(i % 251), static_cast<std::uint8_t>(i / 251 % 255)};
  }
};

struct is_misplaced {
  counter const* sorted;

  __device__ std::size_t operator()(std::size_t i) const {
    return sorted[i].low != i / laps || sorted[i].high != i % laps % 255 ? 1 : 0;
  }
};

/// Multiplying by an odd number permutes the numbers below a power of two, and so does the shift.
struct shuffle_26_bits {
  __device__ std::uint32_t operator()(std::uint32_t i) const {
    for (int round = 0; round < 3; ++round) i = (i ^ i >> 13U) * 0x9e3779b1U % (1U << 26U);
    return i;
  }
};

namespace {

using gpu_two_levels = gpu_test;

// Here some segments span more bucket numbers than a partition fills. The rest must read as empty.
TEST_F(gpu_two_levels, sort_near_their_reach) {
  device_array<std::uint32_t> keys(1 << 26);
  thrust::tabulate(thrust::device, keys.data(), keys.data() + keys.size(), shuffle_26_bits{});
  sort(keys);
  EXPECT_TRUE(thrust::equal(thrust::device, keys.data(), keys.data() + keys.size(),
                            thrust::counting_iterator<std::uint32_t>(0)));
}

using gpu_full_shares = gpu_test;

// The low 16 bits of each significand are ones, and fall in one counter. Shares are nearly 2^20, with ragged
// ends.
TEST_F(gpu_full_shares, overflow_no_counter) {
  constexpr float value = 0x1.fffffep-6F;
  int multiprocessors = 0;
  ASSERT_EQ(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0), cudaSuccess);
  device_array<float> values(static_cast<std::size_t>(2 * multiprocessors) << 20U);
  thrust::fill_n(thrust::device, values.data(), values.size(), value);
  for (std::size_t const fewer : {1, 2 * multiprocessors * 1024 + 1}) {
    span<float> const all(values.data() + fewer, values.size() - fewer);
    EXPECT_EQ(sum(all), static_cast<float>(static_cast<double>(all.size()) * value));
    span<float> const aligned(values.data(), all.size());
    EXPECT_EQ(sum(aligned), static_cast<float>(static_cast<double>(aligned.size()) * value));
  }
}

class gpu_beyond_32_bits : public gpu_test {
 protected:
  void SetUp() override {
    gpu_test::SetUp();
    if (IsSkipped() || HasFailure()) return;
    counters = device_array<counter>(many);
    thrust::tabulate(thrust::device, counters.data(), counters.data() + many, count_up{});
  }
  void TearDown() override { trim_scratch(); }

  device_array<counter> counters;
};

TEST_F(gpu_beyond_32_bits, sorts_stably) {
  sort_by(counters, &counter::low);
  thrust::counting_iterator<std::size_t> const first(0);
  EXPECT_EQ(thrust::transform_reduce(thrust::device, first, first + many, is_misplaced{counters.data()},
                                     std::size_t{0}, cuda::std::plus<>{}),
            0);
}

TEST_F(gpu_beyond_32_bits, counts_by_key) {
  std::vector<std::uint8_t> keys(251);
  std::vector<std::uint64_t> counts(251);
  EXPECT_EQ(count_by_key(counters, keys, counts, &counter::low), 251);
  EXPECT_EQ(keys.back(), 250);
  EXPECT_EQ(counts, std::vector<std::uint64_t>(251, laps));
}

TEST_F(gpu_beyond_32_bits, sums_selects_and_reduces_segments) {
  EXPECT_EQ(sum(counters, &counter::low), laps * (250 * 251 / 2));
  counter const highest{0, 255};
  copy_bytes(counters.data() + many - 251, &highest, sizeof highest);
  std::vector<std::uint64_t> best(3);
  argtop_k(counters, best, &counter::high);
  EXPECT_EQ(best, (std::vector<std::uint64_t>{many - 251, 254 * 251, 254 * 251 + 1}));

  std::vector<std::uint64_t> const offsets{0, 251, many - 251, many};
  segmented_argmax(counters, segments(offsets), best, &counter::high);
  EXPECT_EQ(best, (std::vector<std::uint64_t>{0, 254 * 251, many - 251}));
  segmented_sum(counters, segments(offsets), best, &counter::low);
  EXPECT_EQ(best[1], (laps - 2) * (250 * 251 / 2));
}

using gpu_endurance = gpu_test;

TEST_F(gpu_endurance, a_hundred_thousand_calls_hold_no_more_memory_than_the_first_thousand) {
  device_array<float> values(std::vector<float>(60'000, 1));
  device_array<float> best(10);
  stream const queue;
  auto const memory_after = [&](int calls) {
    for (int i = 0; i < calls; i += 4) {
      sort(on(queue), span(values.data(), 5000));
      top_k(on(queue), span(values.data(), 5000), best);
      segmented_max(on(queue), values, rows(6000), best);
      EXPECT_EQ(sum(on(queue), values), 60'000);
    }
    return std::pair(pooled_scratch_bytes(), mallinfo2().uordblks);
  };
  auto const [pool, heap] = memory_after(1000);
  auto const [later_pool, later_heap] = memory_after(100'000);
  EXPECT_EQ(later_pool, pool);
  EXPECT_LT(later_heap, heap + 100'000);
}

}  // namespace
}  // namespace muster::test
