// Counts that are read from memory when the work runs.
#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

class counted : public each_way {
 protected:
  template <class Record, class Integer>
  void check(std::size_t capacity, Integer stated, std::size_t live) {
    SCOPED_TRACE(testing::Message() << stated << " of " << capacity << " records of " << sizeof(Record)
                                    << " bytes");
    using key = typename Record::key_type;
    std::vector<key> keys = make_values<key>(pattern::ordinary, capacity);
    auto const records = records_with<Record>(keys);
    auto const blank = random_records<Record>(capacity + 1);
    keys.resize(live);
    auto const expected = stable_order(keys);

    auto const count = place(std::vector{stated});
    auto const data = place(records);
    auto const copied = place(blank);
    auto const order = place(std::vector<std::uint32_t>(capacity));
    auto const input = span(data.data(), capacity).first(count.data());

    EXPECT_EQ(sum(where(), input, &Record::key), exact_total(keys));
    auto const top =
        written_by<key>([&](policy const& how, auto* out) { argmax_into(how, input, out, &Record::key); });
    EXPECT_EQ(top.index, extreme_index(keys).value_or(no_index));
    EXPECT_EQ(top.count, live);
    EXPECT_EQ(top.status, live > 0 ? status::ok : status::empty);
    EXPECT_EQ(min(where(), input, &Record::key).has_value(), live > 0);

    run([&](policy const& how) {
      argsort(how, input, order, &Record::key);
      sort_into(how, input, copied, &Record::key);
      sort_by(how, input, &Record::key);
    });
    std::vector<Record> sorted = in_order(records, expected);
    EXPECT_TRUE(same_bytes(data.to_vector(), sorted));
    sorted.resize(live);
    sorted.insert(sorted.end(), blank.begin() + static_cast<std::ptrdiff_t>(live), blank.end());
    EXPECT_TRUE(same_bytes(copied.to_vector(), sorted));
    EXPECT_TRUE(same_bytes(order.to_vector().data(), expected.data(), live, sizeof(std::uint32_t)));
  }
};
MUSTER_RUN_EACH_WAY(counted);

TEST_P(counted, calls_touch_only_the_elements_in_use) {
  for (std::size_t const capacity : {3000, 50'000, 140'000, 600'000}) {
    for (std::size_t const live :
         {std::size_t{0}, std::size_t{1}, std::size_t{777}, capacity * 7 / 10, capacity}) {
      check<record<float, 12, 4>>(capacity, static_cast<std::uint32_t>(live), live);
      check<record<double, 72, 8>>(capacity, std::uint64_t{live}, live);
    }
  }
}

TEST_P(counted, top_k_writes_no_more_than_there_are) {
  for (auto const& [capacity, k] :
       std::vector<std::array<std::size_t, 2>>{{200, 1}, {3000, 20}, {400'000, 1}, {400'000, 900}}) {
    for (std::size_t const live : {std::size_t{0}, std::size_t{7}, capacity / 50, capacity * 9 / 10}) {
      SCOPED_TRACE(testing::Message() << k << " of " << live << " of " << capacity);
      auto const keys = make_values<std::uint16_t>(pattern::any_bits, capacity);
      auto order = stable_order(std::vector(keys.data(), keys.data() + live), true);
      std::vector<std::uint16_t> best(k, 77);
      for (std::size_t i = 0; i < std::min(k, live); ++i) best[i] = keys[order[i]];
      order.resize(k, 77);
      auto const data = place(keys);
      auto const count = place(std::vector{live});
      auto const records = place(std::vector<std::uint16_t>(k, 77));
      auto const indices = place(std::vector<std::uint32_t>(k, 77));
      auto const input = span(data.data(), capacity).first(count.data());
      run([&](policy const& how) {
        EXPECT_EQ(top_k(how, input, records), records.size());
        argtop_k(how, input, indices);
      });
      EXPECT_EQ(records.to_vector(), best);
      EXPECT_EQ(indices.to_vector(), order);
    }
  }
}

TEST_P(counted, only_whole_rows_count) {
  for (auto const& [row_count, length, k] : std::vector<std::array<std::size_t, 3>>{
           {1, 50, 5}, {40, 50, 5}, {8, 3000, 50}, {8, 300, 200}, {3, 300'000, 9000}}) {
    for (std::size_t const live : {length - 1, row_count * length * 2 / 3 + 1, row_count * length}) {
      SCOPED_TRACE(testing::Message() << live << " of " << row_count << " rows of " << length);
      auto const keys = make_values<float>(pattern::ordinary, row_count * length);
      std::vector<float> sorted = keys;
      std::vector<float> best(row_count * k, 77);
      std::vector<float> totals(row_count, 77);
      for (std::size_t row = 0; row < live / length; ++row) {
        float* const first = &sorted[row * length];
        std::sort(first, first + length);
        std::copy_n(first, k, &best[row * k]);
        totals[row] = exact_total(std::vector(first, first + length));
      }
      auto const data = place(keys);
      auto const count = place(std::vector{live});
      auto const found = place(std::vector<float>(best.size(), 77));
      auto const summed = place(std::vector<float>(row_count, 77));
      auto const input = span(data.data(), keys.size()).first(count.data());
      run([&, matrix = rows(length)](policy const& how) {
        bottom_k(how, input, matrix, found);
        segmented_sum(how, input, matrix, summed);
        segmented_sort_by(how, input, matrix);
      });
      EXPECT_EQ(found.to_vector(), best);
      EXPECT_EQ(summed.to_vector(), totals);
      EXPECT_EQ(data.to_vector(), sorted);
    }
  }
}

TEST_P(counted, offsets_may_not_pass_it) {
  auto const data = place(std::vector{1, 2, 3, 4, 5});
  auto const counts = place(std::vector{4, 3});
  auto const offsets = place(std::vector{0, 1, 4});
  auto const highest = place(std::vector{0, 0});
  auto const search = [&](int const* count) {
    run([&](policy const& how) {
      segmented_max(how, span(data.data(), 5).first(count), segments(offsets), highest);
    });
  };
  EXPECT_TRUE(refuses([&] { search(counts.data() + 1); }, "pass the end"));
  EXPECT_EQ(highest.to_vector(), (std::vector{0, 0}));
  search(counts.data());
  EXPECT_EQ(highest.to_vector(), (std::vector{1, 4}));
}

TEST_P(counted, groups_and_moves_of_a_zip_stop_at_it) {
  constexpr std::size_t capacity = 120'000;
  for (std::size_t const live : {0, 3, 70'001}) {
    auto const cells = make_values<int>(pattern::ordinary, capacity);
    auto const weights = make_values<int>(pattern::ordinary, capacity, 2);
    std::map<int, std::int64_t> groups;
    for (std::size_t i = 0; i < live; ++i) groups[cells[i]] += weights[i];
    auto const c = place(cells);
    auto const w = place(weights);
    auto const count = place(std::vector{live});
    auto const input = zip(c, w).first(count.data());
    for (std::size_t const room : {std::size_t{2001}, capacity}) {  // a table, and a sort
      auto const names = place(std::vector<int>(room));
      auto const totals = place(std::vector<std::int64_t>(room));
      auto const found = written_by<std::size_t>([&](policy const& how, auto* out) {
        sum_by_key_into(how, input, names, totals, out, column<0>, column<1>);
      });
      EXPECT_EQ(found.count, live);
      ASSERT_EQ(found.value, groups.size());
      std::map<int, std::int64_t> written;
      auto const columns = std::pair(names.to_vector(), totals.to_vector());
      for (std::size_t i = 0; i < found.value; ++i) written[columns.first[i]] = columns.second[i];
      EXPECT_EQ(written, groups);
    }
    EXPECT_EQ(dot(where(), span(c.data(), capacity).first(count.data()), w),
              std::inner_product(cells.data(), cells.data() + live, weights.data(), std::int64_t{0}));

    auto order = stable_order(std::vector(cells.data(), cells.data() + live));
    auto const expected = in_order(weights, order);
    order.resize(capacity, ~0U);
    auto const indices = place(order);
    auto const gathered = place(weights);
    auto const permuted = place(weights);
    run([&](policy const& how) {
      gather(how, span(indices.data(), capacity).first(count.data()), w, gathered);
      permute(how, span(indices.data(), capacity).first(count.data()), permuted);
      sort_by(how, input, column<0>);
    });
    for (auto const* moved : {&gathered, &permuted, &w}) EXPECT_EQ(moved->to_vector(), expected);
  }
}

TEST_P(counted, a_count_out_of_range_is_clamped) {
  using small = record<float, 8>;
  check<small>(9000, -5, 0);
  check<small>(9000, std::int64_t{-1}, 0);
  check<small>(9000, 9001, 9000);
  check<small>(9000, std::uint64_t{1} << 32U, 9000);
}

TEST_P(counted, only_an_input_may_have_one) {
  auto const values = place(std::vector{2, 1});
  auto const other = place(std::vector{0, 0});
  auto const count = place(std::vector{2});
  auto const counted_other = span(other.data(), 2).first(count.data());
  EXPECT_TRUE(
      refuses([&] { sort_into(where(), values, counted_other); }, "cannot take its count from memory"));
  EXPECT_TRUE(refuses([&] { permute(where(), values, counted_other); }, "cannot take its count from memory"));
  EXPECT_TRUE(refuses([&] { sort(where(), span(values.data(), 2).first(values.data())); }, "overlap"));
  EXPECT_TRUE(refuses([&] { sort(where(), span(values.data(), 2).first(static_cast<int*>(nullptr))); },
                      "null pointer"));
}

using gpu_counted = gpu_test;

TEST_F(gpu_counted, a_graph_reads_the_count_at_each_replay) {
  constexpr std::size_t capacity = 700'000;
  stream const queue;
  device_array<float> values(capacity);
  device_array<std::size_t> count(1);
  graph const step(queue, [&] { sort(on(queue), span(values.data(), capacity).first(count.data())); });
  for (std::size_t const live : {capacity, std::size_t{10}, std::size_t{333'333}}) {
    auto const all = make_values<float>(pattern::any_bits, capacity, live);
    copy_bytes(values.data(), all.data(), capacity * sizeof(float));
    copy_bytes(count.data(), &live, sizeof live);
    step.replay();
    EXPECT_TRUE(same_bytes(values.to_vector(),
                           in_order(all, stable_order(std::vector(all.data(), all.data() + live)))));
  }
}

TEST_F(gpu_counted, limits_are_refused) {
  std::vector on_host{2, 1};
  device_array<int> const count(1);
  EXPECT_TRUE(refuses([&] { sort(span(on_host.data(), 2).first(count.data())); }, "but the input is not"));
  auto const too_many = [&](policy const& how) {
    sort(how, span<std::uint8_t>(nullptr, std::size_t{1} << 32U).first(count.data()));
  };
  EXPECT_TRUE(refuses([&] { static_cast<void>(scratch_bytes(too_many)); }, "at most 4294901760 records"));
}

}  // namespace
}  // namespace muster::test
