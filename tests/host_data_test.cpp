// Data in host memory: threads, floating-point modes, transfers, and more of it than the GPU holds.
#include <algorithm>
#include <cfenv>
#include <cstdint>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/host_sorts.hpp"
#include "support/inputs.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

template <class Record>
void expect_sorts(policy const& how, pattern values, std::size_t count) {
  SCOPED_TRACE(testing::Message() << count << " records of " << sizeof(Record) << " bytes, pattern "
                                  << static_cast<int>(values));
  auto const keys = make_values<typename Record::key_type>(values, count);
  auto const order = stable_order(keys);
  auto const records = records_with<Record>(keys);
  auto const expected = in_order(records, order);
  std::vector<Record> sorted = records;
  sort_by(how, sorted, &Record::key);
  EXPECT_TRUE(same_bytes(sorted, expected));
  std::vector<Record> copied(count);
  sort_into(how, records, copied, [](Record const& item) { return item.key; });
  EXPECT_TRUE(same_bytes(copied, expected));
  std::vector<std::uint32_t> indices(count);
  argsort(how, records, indices, &Record::key);
  EXPECT_EQ(indices, order);
}

TEST(host_data, the_number_of_threads_changes_nothing) {
  auto const values = make_values<float>(pattern::ordinary, 400'003);
  for (int const threads : {1, 3, 7}) {
    thread_limit const limit(threads);
    for (pattern const kind : {pattern::any_bits, pattern::edge_values, pattern::clustered})
      expect_sorts<record<std::uint64_t, 24, 8>>(cpu, kind, 120'001);
    EXPECT_EQ(sum(cpu, values), exact_total(values));
    EXPECT_EQ(argmin(cpu, values).value().index, extreme_index(values, true));
  }
}

TEST(host_data, offsets_of_few_cells_and_of_many_do_not_depend_on_threads) {
  std::vector<std::int32_t> unsorted = make_values<std::int32_t>(pattern::any_bits, 100'000);
  for (std::int32_t& key : unsorted) key %= 40'000;
  std::vector<std::int32_t> sorted = unsorted;
  std::sort(sorted.begin(), sorted.end());
  auto const offsets_of = [](std::vector<std::int32_t> const& keys, std::size_t count, int threads) {
    thread_limit const limit(threads);
    std::vector<std::size_t> offsets(count, no_index);
    segment_offsets(cpu, keys, offsets);
    return offsets;
  };
  for (int const count : {100, 30'000, 200'000}) {
    std::vector<std::size_t> expected(count);
    for (int cell = 0; cell < count; ++cell)
      expected[cell] = std::lower_bound(sorted.begin(), sorted.end(), cell) - sorted.begin();
    EXPECT_EQ(offsets_of(sorted, count, 1), expected);
    EXPECT_EQ(offsets_of(sorted, count, 5), expected);
    auto const of_unsorted = offsets_of(unsorted, count, 1);
    EXPECT_LE(*std::max_element(of_unsorted.begin(), of_unsorted.end()), unsorted.size());
    EXPECT_EQ(offsets_of(unsorted, count, 5), of_unsorted);
  }
}

TEST(host_data, calls_work_inside_a_parallel_region) {
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < 3; ++i) expect_sorts<record<float, 8>>(cpu, pattern::ordinary, 100'000 + i);
}

TEST(host_data, sums_neither_heed_nor_disturb_the_floating_point_state) {
  auto const check = [](auto const& values) {
    auto const expected = exact_total(values);
    for (int const mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
      std::vector<std::remove_const_t<decltype(expected)>> by_row(1);
      std::feclearexcept(FE_ALL_EXCEPT);
      std::fesetround(mode);
      auto const total = sum(cpu, values);
      segmented_sum(cpu, values, rows(values.size()), by_row);
      std::fesetround(FE_TONEAREST);
      EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
      EXPECT_EQ(bits_of(total), bits_of(expected));
      EXPECT_EQ(bits_of(by_row[0]), bits_of(expected));
    }
  };
  for (pattern const kind : {pattern::ordinary, pattern::edge_values, pattern::clustered}) {
    for (std::size_t const count : {100, 5000}) {
      check(make_values<float>(kind, count));
      check(make_values<double>(kind, count));
    }
  }
}

TEST(host_data, a_key_function_rounds_as_its_caller_does_on_every_thread) {
  thread_limit const limit(3);
  auto const values = make_values<float>(pattern::ordinary, 300'000);
  auto const third = [](float value) { return value / 3; };
  std::vector<float> found(values.size());
  segmented_max(cpu, values, rows(1), found, third);  // the threads exist from here on
  std::fesetround(FE_UPWARD);
  segmented_max(cpu, values, rows(1), found, third);
  std::vector<float> expected(values.size());
  std::transform(values.begin(), values.end(), expected.begin(), third);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(same_bytes(found, expected));
}

/// Whether a double holds a batch's sum depends on how far apart its exponents are, so this tries each
/// distance.
TEST(host_data, sums_are_exact_however_far_apart_the_exponents_lie) {
  auto const check = [](auto one, int distance, int scale) {
    auto const odd = std::nextafter(one + one, one);
    std::vector values(1024, std::ldexp(odd, scale + distance));
    for (std::size_t i = 512; i < values.size(); ++i) values[i] = -values[i];
    values[7] = std::ldexp(odd, scale);
    values[600] = 0;
    ASSERT_EQ(bits_of(sum(cpu, values)), bits_of(exact_total(values))) << distance << " apart at " << scale;
  };
  for (int distance = 0; distance < 34; ++distance) {
    for (int const scale : {-140, -126, 0, 93}) check(1.0F, distance, scale);
    for (int const scale : {-1030, -960, -950, 0, 945, 989}) check(1.0, distance, scale);
  }
}

TEST(host_data, the_choice_can_be_asked_for) {
  EXPECT_FALSE(chooses_gpu(operation::sort, 100, 16));
  EXPECT_FALSE(chooses_gpu(operation::reduction, 1 << 26, 4));
  EXPECT_EQ(chooses_gpu(operation::sort, std::size_t{1} << 32U, 4), gpu_available());
}

using gpu_host_data = gpu_test;

TEST_F(gpu_host_data, transfers_keep_every_byte_at_any_size_from_several_threads) {
  std::vector<std::thread> callers;
  for (std::size_t const bytes : {524'287, 524'289, 4'194'305, 41'000'003}) {
    callers.emplace_back([bytes] {
      thread_limit const limit(3);
      auto const original = random_records<std::uint8_t>(bytes);
      EXPECT_TRUE(device_array(original).to_vector() == original);
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_GT(pinned_staging_bytes(), 0);
  EXPECT_LE(pinned_staging_bytes(), 32 << 20);
  trim_scratch();
  EXPECT_EQ(pinned_staging_bytes(), 0);
  expect_sorts<record<float, 16>>(gpu, pattern::ordinary, 200'000);
}

TEST_F(gpu_host_data, the_default_takes_the_cpu_if_the_gpu_has_no_room) {
  workspace next_to_nothing(256);
  policy const how = automatic.with(next_to_nothing);
  ASSERT_TRUE(warm_up_gpu());
  ASSERT_TRUE(chooses_gpu(operation::sort, 50'000, 8));
  expect_sorts<record<float, 8>>(how, pattern::ordinary, 50'000);

  std::vector<int> values(50'000, 7);
  values.back() = 3;
  segmented_sort_by(how, values, rows(25'000));
  EXPECT_EQ(values[25'000], 3);
  std::vector<int> keys(2);
  std::vector<int> counts(2);
  count_by_key(how, values, keys, counts);
  EXPECT_EQ(counts, (std::vector{1, 49'999}));
}

TEST_F(gpu_host_data, a_workspace_can_be_measured_for_a_policy) {
  std::vector const values(5000, 1.0F);
  workspace buffer(scratch_bytes(gpu, [&](policy const& how) { static_cast<void>(sum(how, values)); }));
  EXPECT_EQ(sum(gpu.with(buffer), values), 5000);
}

TEST_F(gpu_host_data, ranges_may_start_at_one_address) {
  std::vector<int> values(5000, 1);
  values[0] = 0;
  values[1] = 5000;
  std::vector<std::int64_t> total(1);
  segmented_sum(gpu, values, segments(span(values.data(), 2)), total);
  EXPECT_EQ(total[0], 9998);
}

TEST_F(gpu_host_data, wide_records_send_only_their_keys) {
  workspace little(std::size_t{4} << 20U);
  expect_sorts<record<float, 1000, 12>>(gpu.with(little), pattern::edge_values, 70'001);
}

TEST_F(gpu_host_data, what_does_not_fit_is_sorted_in_pieces) {
  constexpr std::size_t count = 300'007;
  workspace quarter(count * 32 / 4);
  for (pattern const kind : {pattern::any_bits, pattern::few_values, pattern::clustered, pattern::descending,
                             pattern::all_equal}) {
    expect_sorts<record<double, 32, 8>>(gpu.with(quarter), kind, count);
  }
  expect_sorts<record<float, 131, 1>>(gpu.with(quarter), pattern::edge_values, count / 3);

  using pair = std::pair<std::int64_t, std::int64_t>;
  std::vector<pair> pairs;
  for (std::int64_t const value : make_values<std::int64_t>(pattern::any_bits, count))
    pairs.emplace_back(value % 3, value);
  std::vector<pair> expected = pairs;
  std::sort(expected.begin(), expected.end());
  sort_by(gpu.with(quarter), pairs, &pair::first, &pair::second);
  EXPECT_TRUE(pairs == expected);
}

}  // namespace
}  // namespace muster::test
