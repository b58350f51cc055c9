// Counts that are read from memory when the work runs.
#include <cstdint>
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
