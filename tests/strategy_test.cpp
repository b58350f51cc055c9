// The library's choices, which are pure functions and need no GPU.
#include <gtest/gtest.h>

#include "choice.hpp"
#include "core/misuse.hpp"
#include "gpu/reduce/plan.hpp"
#include "gpu/sort/strategy.hpp"
#include "support/each_way.hpp"

namespace muster::test {
namespace {

using namespace gpu_backend;

TEST(strategies, shares_cover_the_input_and_respect_their_limit) {
  for (std::size_t const resident : {1, 40, 264}) {
    for (std::size_t count = 1; count < std::size_t{1} << 40U; count += count / 7 + 1) {
      reduce_plan const plan = plan_reduction(count, 4, resident);
      ASSERT_LE(plan.share, largest_share);
      ASSERT_GE(plan.blocks * plan.share, count);
      ASSERT_LT((plan.blocks - 1) * plan.share, count);
      ASSERT_LE(plan.blocks, plan.most_blocks);
    }
  }
}

TEST(strategies, small_reductions_take_one_block) {
  EXPECT_EQ(plan_reduction(0, 4, 264).blocks, 1);
  EXPECT_EQ(plan_reduction(10'000, 8, 264).blocks, 1);
}

constexpr std::size_t large_shared = 227 << 10;
constexpr std::size_t small_shared = 64 << 10;

TEST(strategies, sorts_follow_count_key_and_record) {
  auto const choose = [](std::size_t count, std::size_t size, int bits, std::size_t shared = large_shared) {
    return choose_strategy({count, false, size, 1, bits, size, size <= 16}, shared);
  };
  EXPECT_EQ(choose(1000, 64, 64), sort_strategy::one_block);
  EXPECT_EQ(choose(1000, 64, 64, small_shared), sort_strategy::few_tiles);
  EXPECT_EQ(choose(1 << 24, 32, 64), sort_strategy::split_records);
  EXPECT_EQ(choose(1 << 24, 32, 64, small_shared), sort_strategy::split_records);
  EXPECT_EQ(choose(1 << 24, 64, 64), sort_strategy::split_tags);
  EXPECT_EQ(choose(1 << 24, 8, 16), sort_strategy::radix_records);
  EXPECT_EQ(choose(1 << 24, 64, 16), sort_strategy::radix_tags);
  EXPECT_EQ(choose(std::size_t{1} << 32U, 8, 64), sort_strategy::radix_tags);
}

TEST(strategies, split_plans_stay_within_a_blocks_means) {
  for (std::size_t const shared : {small_shared, large_shared}) {
    for (std::size_t count = 1; count <= most_for_32_bits; count += count / 9 + 1) {
      split_plan const plan = plan_split(count, 12, 8, 132, shared);
      ASSERT_LE(plan.levels[0].buckets, most_buckets) << count;
      ASSERT_LE(plan.levels.at(plan.level_count - 1).bucket_size, plan.capacity * 2 / 5) << count;
      ASSERT_LE(partition_bytes(plan.tile, 12), shared);
      ASSERT_LE(block_sort_bytes(plan.capacity, 8) + 4 * plan.capacity + block_sort_fixed_bytes, shared);
    }
  }
}

TEST(strategies, small_host_sorts_stay_on_the_cpu) {
  EXPECT_FALSE(sort_pays_for_transfer(1000, 16));
  EXPECT_TRUE(sort_pays_for_transfer(1 << 22, 16));
}

TEST(strategies, a_mismatch_of_gpus_names_both) {
  detail::call const call{"muster::sort", automatic};
  EXPECT_TRUE(refuses([&] { core::require_same_gpu(call, "the input", 1, 0); },
                      "muster::sort: the input belongs to GPU 1, but the current GPU is 0"));
  EXPECT_NO_THROW(core::require_same_gpu(call, "the input", 1, 1));
}

}  // namespace
}  // namespace muster::test
