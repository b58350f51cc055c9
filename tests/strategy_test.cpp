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

TEST(strategies, sorts_follow_count_and_width) {
  EXPECT_EQ(choose_strategy({1000, 1, 4, 8}), sort_strategy::count_ranks);
  EXPECT_EQ(choose_strategy({1000, 3, 20, 0}), sort_strategy::merge_tags);
  EXPECT_EQ(choose_strategy({1 << 24, 1, 4, 8}), sort_strategy::radix_records);
  EXPECT_EQ(choose_strategy({1 << 24, 1, 8, 24}), sort_strategy::radix_tags);
  EXPECT_EQ(choose_strategy({1 << 24, 1, 4, 0}), sort_strategy::radix_tags);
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
