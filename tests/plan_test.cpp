// The library's choices, which are pure functions and need no GPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/misuse.hpp"
#include "dispatch/choice.hpp"
#include "dispatch/route_plan.hpp"
#include "gpu/group/plan.hpp"
#include "gpu/reduce/plan.hpp"
#include "gpu/segmented/plan.hpp"
#include "gpu/sort/plan.hpp"
#include "gpu/top_k/plan.hpp"
#include "support/each_way.hpp"

namespace muster::test {
namespace {

using namespace gpu_backend;

constexpr tuning large_gpu = tuning_for({90, 132, 227 << 10, 50 << 20});
constexpr tuning small_gpu = tuning_for({75, 40, 64 << 10, 4 << 20});

TEST(plans, the_generic_tuning_follows_the_device) {
  EXPECT_LT(small_gpu.sort.radix_from, large_gpu.sort.radix_from);
  EXPECT_TRUE(plan_levels({1 << 20}, 8, 4, small_gpu).merges);
  EXPECT_FALSE(plan_levels({1 << 20}, 8, 4, large_gpu).merges);
  EXPECT_LE(tuning_for({87, 64, 163 << 10, 1 << 20}).sample_sort.prefetch_distance, 3);
}

TEST(plans, shares_cover_the_input_and_respect_their_limit) {
  for (unsigned const multiprocessors : {1, 20, 132}) {
    tuning const tuned = generic_tuning({80, multiprocessors, 64 << 10, 4 << 20});
    for (std::size_t count = 1; count < std::size_t{1} << 40U; count += count / 7 + 1) {
      reduce_plan const plan = plan_reduction(count, 4, tuned);
      ASSERT_LE(plan.share, largest_share);
      ASSERT_GE(plan.blocks * plan.share, count);
      ASSERT_LT((plan.blocks - 1) * plan.share, count);
      ASSERT_LE(plan.blocks, plan.most_blocks);
    }
  }
}

TEST(plans, small_reductions_take_one_block) {
  EXPECT_EQ(plan_reduction(0, 4, large_gpu).blocks, 1);
  EXPECT_EQ(plan_reduction(10'000, 8, large_gpu).blocks, 1);
}

/// A sort in place, by an aligned member.
sort_shape by_member(std::size_t count, std::size_t size, int bits) {
  sort_shape shape{count, size, bits};
  shape.in_place = shape.keys_are_members = true;
  shape.item_size = size <= widest_item_part ? size : 0;
  shape.has_radix_kernel = size <= 16;
  return shape;
}

TEST(plans, sorts_follow_count_key_and_record) {
  auto const choose = [](std::size_t count, std::size_t size, int bits, tuning const& tuned = large_gpu) {
    return plan_sort(by_member(count, size, bits), tuned).strategy;
  };
  EXPECT_EQ(choose(1000, 64, 64), sort_strategy::one_block);
  EXPECT_EQ(choose(1000, 64, 64, small_gpu), sort_strategy::few_tiles);
  EXPECT_EQ(choose(8, 4096, 64, small_gpu), sort_strategy::one_block);
  EXPECT_EQ(choose(1 << 24, 32, 64), sort_strategy::sample_records);
  EXPECT_EQ(choose(1 << 24, 32, 64, small_gpu), sort_strategy::sample_records);
  EXPECT_EQ(choose(1 << 24, 64, 64), sort_strategy::sample_tags);
  EXPECT_EQ(choose(1 << 24, 8, 16), sort_strategy::radix_records);
  EXPECT_EQ(choose(1 << 24, 64, 16), sort_strategy::radix_tags);
  EXPECT_EQ(choose(std::size_t{1} << 32U, 8, 64), sort_strategy::merged_pieces);
  EXPECT_EQ(choose(std::size_t{1} << 32U, 72, 64), sort_strategy::radix_tags);
}

TEST(plans, pieces_are_few_and_even) {
  EXPECT_EQ(plan_sort(by_member(4'400'000'000, 4, 32), large_gpu).piece, 2'200'000'000);
  EXPECT_EQ(plan_sort(by_member(2 * most_for_32_bits, 4, 32), large_gpu).piece, most_for_32_bits);
  EXPECT_EQ(plan_sort(by_member(9'000'000'001, 4, 32), large_gpu).piece, 3'000'000'016);
}

TEST(plans, wide_records_follow_their_tags_as_count_and_memory_allow) {
  sort_shape shape = by_member(100'000, 128, 32);
  shape.key_function_can_copy = true;
  EXPECT_EQ(plan_sort(shape, large_gpu).after_tags, record_step::gather_from_copy);
  EXPECT_TRUE(plan_sort(shape, large_gpu).key_function_copies);
  shape.avoids_copy = true;
  EXPECT_EQ(plan_sort(shape, large_gpu).after_tags, record_step::cycles);
  EXPECT_FALSE(plan_sort(shape, large_gpu).key_function_copies);
  EXPECT_FALSE(plan_sort(shape, large_gpu).tags_borrow_output);
  shape.in_place = false;
  EXPECT_EQ(plan_sort(shape, large_gpu).after_tags, record_step::gather);
  EXPECT_TRUE(plan_sort(shape, large_gpu).tags_borrow_output);
  EXPECT_EQ(plan_sort(by_member(1'000'000, 128, 32), small_gpu).after_tags, record_step::cycles);
}

TEST(plans, rows_get_only_the_levels_that_their_length_needs) {
  auto const levels_for = [](std::size_t length) {
    core::segment_table const table = core::table_of_rows((1 << 24) / length, length);
    sort_shape shape = by_member(1 << 24, 8, 32);
    shape.segments = &table;
    auto const parts = plan_sort(shape, large_gpu).sample.parts;
    return std::pair(parts[0].level_count, parts[1].level_count);
  };
  EXPECT_EQ(levels_for(1 << 10), std::pair(0, 0));
  EXPECT_EQ(levels_for(1 << 16), std::pair(1, 0));
  EXPECT_EQ(levels_for(1 << 22), std::pair(0, 2));
}

TEST(plans, sample_sort_plans_stay_within_a_blocks_means) {
  for (tuning const& tuned : {small_gpu, large_gpu}) {
    for (std::size_t count = 1; count <= most_for_32_bits; count += count / 9 + 1) {
      levels_plan const plan = plan_levels({count}, 12, 8, tuned);
      ASSERT_LE(plan.levels[0].buckets, most_buckets) << count;
      ASSERT_LE(plan.levels.at(plan.level_count - 1).bucket_size, plan.capacity * 2 / 5) << count;
      ASSERT_LE(partition_bytes(plan.tile, 12), tuned.shared_bytes);
      ASSERT_LE(eight_each::bytes(plan.capacity, 12) + block_sort_fixed_bytes, tuned.shared_bytes);
    }
  }
}

TEST(plans, a_sort_changes_its_form_only_at_its_boundaries) {
  for (tuning const& tuned : {small_gpu, large_gpu}) {
    auto const boundaries = plan_boundaries(tuned);
    for (auto const& [size, bits] : {std::pair{8, 16}, {8, 32}, {32, 64}, {64, 16}, {128, 32}}) {
      auto form = [&, shape = by_member(0, size, bits)](std::size_t count) mutable {
        shape.count = count;
        sort_plan const plan = plan_sort(shape, tuned);
        return std::tuple(plan.strategy, plan.after_tags, plan.sample.parts[0].tile,
                          plan.sample.parts[0].capacity);
      };
      for (std::size_t count = eight_each::most + 1; count < std::size_t{1} << 33U; count += count / 99) {
        std::size_t end = count + count / 99;
        for (std::size_t const boundary : boundaries) end = boundary >= count ? std::min(end, boundary) : end;
        ASSERT_EQ(form(count), form(end)) << count << " of " << size;
      }
    }
  }
}

TEST(plans, segments_take_one_wave_unless_a_share_would_overflow) {
  EXPECT_EQ(plan_segmented_blocks(1000, 20 << 10, large_gpu), 1);
  EXPECT_EQ(plan_segmented_blocks(1 << 26, 20 << 10, large_gpu), 4 * 132);
  EXPECT_EQ(plan_segmented_blocks(1 << 26, 20 << 10, small_gpu), 3 * 40);
  EXPECT_EQ(plan_segmented_blocks(std::size_t{1} << 43U, 20 << 10, small_gpu), 1024);
}

TEST(plans, selections_follow_rows_length_and_k) {
  auto const choose = [](std::size_t rows, std::size_t length, std::size_t k, std::size_t words = 1) {
    return plan_selection({rows, length, k, words}, large_gpu).strategy;
  };
  EXPECT_EQ(choose(1, 1 << 24, 100), select_strategy::filter);
  EXPECT_EQ(choose(4, 1 << 24, 100), select_strategy::filter);
  EXPECT_EQ(choose(1, 1 << 24, 1 << 24), select_strategy::sort_all);
  EXPECT_EQ(choose(1, 1 << 24, 100, 2), select_strategy::sort_all);
  EXPECT_EQ(choose(1024, 50'000, 50), select_strategy::block_per_row);
  EXPECT_EQ(choose(1'000'000, 64, 8), select_strategy::warp_per_row);
}

TEST(plans, hash_aggregation_takes_integer_keys_and_enough_records) {
  auto const hashes = [](core::scalar key, core::aggregate what, core::scalar value, std::size_t count) {
    auto const of = [](core::scalar type) {
      detail::key described;
      described.type = type;
      return described;
    };
    core::group_query const query{
        {nullptr, count, 8}, {of(key), {}}, {nullptr, 1000, 4}, {what, {of(value), {}}, {}}, {}};
    return plan_groups(query, large_gpu).table_capacity > 0;
  };
  using core::aggregate, core::scalar;
  EXPECT_TRUE(hashes(scalar::int32, aggregate::sum, scalar::float32, 1 << 20));
  EXPECT_FALSE(hashes(scalar::int32, aggregate::sum, scalar::float32, 2000));
  EXPECT_FALSE(hashes(scalar::int32, aggregate::sum, scalar::float64, 1 << 20));
  EXPECT_FALSE(hashes(scalar::int32, aggregate::max, scalar::float32, 1 << 20));
  EXPECT_FALSE(hashes(scalar::float32, aggregate::count, scalar::float32, 1 << 20));
}

/// The chance of `fewest` to `most` successes, summed term by term.
double binomial_chance(unsigned fewest, unsigned most, double chance) {
  double total = 0;
  for (unsigned k = fewest; k <= most; ++k) {
    double const ways =
        std::lgamma(sample_size + 1.0) - std::lgamma(k + 1.0) - std::lgamma(sample_size - k + 1.0);
    total += std::exp(ways + k * std::log(chance) + (sample_size - k) * std::log1p(-chance));
  }
  return total;
}

TEST(plans, a_threshold_misses_once_in_a_billion) {
  for (std::size_t count = 50'000; count < std::size_t{1} << 34U; count *= 7) {
    for (std::size_t k = 1; k < count / 3 * 2; k += 2 * k + 1) {
      filter_plan const plan = plan_filter(count, k, large_gpu.top_k);
      auto const sample_reaches = [&](std::size_t best) {
        return 1 - std::pow(1 - static_cast<double>(best) / static_cast<double>(count), plan.draws);
      };
      ASSERT_LT(binomial_chance(plan.rank, sample_size, sample_reaches(k)), 1e-9) << k << " of " << count;
      ASSERT_LT(binomial_chance(0, plan.rank - 1, sample_reaches(plan.capacity)), 1e-9)
          << k << " of " << count;
      ASSERT_LT(plan.capacity, k + count / 8);
    }
  }
}

TEST(plans, host_data_goes_to_the_gpu_by_work_count_width_and_threads) {
  EXPECT_FALSE(pays_for_transfer(operation::sort, 1000, 16, 16));
  EXPECT_TRUE(pays_for_transfer(operation::sort, 1 << 22, 16, 16));
  EXPECT_FALSE(pays_for_transfer(operation::sort, 1 << 22, 256, 16));
  EXPECT_TRUE(pays_for_transfer(operation::sort, 1 << 22, 256, 2));
  EXPECT_FALSE(pays_for_transfer(segmented_sort_as(most_for_32_bits + 1, 2), most_for_32_bits + 1, 4, 1));
  EXPECT_FALSE(pays_for_transfer(operation::by_key, 3000, 16, 16));
  EXPECT_TRUE(pays_for_transfer(operation::by_key, 10'000, 16, 16));
  EXPECT_FALSE(pays_for_transfer(operation::top_k, 1 << 22, 4, 1));
}

/// A million host records that are sorted in place by a member of 4 bytes.
route_shape on_host(std::size_t record_size) {
  route_shape shape{1'000'000, record_size, 4, 16};
  shape.in_place = shape.keys_are_members = shape.keys_on_host = shape.output_on_host = true;
  return shape;
}

TEST(plans, host_sorts_send_what_the_memory_holds) {
  EXPECT_EQ(plan_route(on_host(16), unlimited_memory).value().piece, 0);
  EXPECT_EQ(plan_route(on_host(16), 8'000'000).value().piece, 500'000);
  EXPECT_EQ(plan_route(on_host(16), 4'000'000).value().piece, 250'000);
  EXPECT_EQ(plan_route(on_host(16), 4'000'000).value().sent, payload::records);
  EXPECT_FALSE(plan_route(on_host(16), 16'000'000 / 300));
  EXPECT_EQ(plan_route(on_host(256), unlimited_memory).value().sent, payload::keys);
  EXPECT_EQ(plan_route(on_host(256), 4'000'000).value().sent, payload::tags);

  route_shape by_function = on_host(16);
  by_function.keys_are_members = false;
  EXPECT_EQ(plan_route(by_function, 4'000'000).value().sent, payload::tags);
}

TEST(plans, only_wide_device_records_have_a_second_route) {
  for (std::size_t const size : {64, 128}) {
    route_shape shape = on_host(size);
    shape.keys_on_host = shape.output_on_host = false;
    sort_route const first = plan_route(shape, unlimited_memory).value();
    EXPECT_FALSE(first.avoids_copy);
    auto const second = plan_route(shape, first.bytes - 1);
    ASSERT_EQ(second.has_value(), size == 128);
    if (!second) continue;
    EXPECT_TRUE(second->avoids_copy);
    EXPECT_FALSE(plan_route(shape, second->bytes - 1));
  }
}

TEST(plans, a_mismatch_of_gpus_names_both) {
  detail::call const call{"muster::sort", automatic};
  EXPECT_TRUE(refuses([&] { core::require_same_gpu(call, "the input", 1, 0); },
                      "muster::sort: the input belongs to GPU 1, but the current GPU is 0"));
  EXPECT_NO_THROW(core::require_same_gpu(call, "the input", 1, 1));
}

}  // namespace
}  // namespace muster::test
