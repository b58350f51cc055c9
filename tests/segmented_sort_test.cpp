#include <cstdint>
#include <numeric>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/shapes.hpp"

namespace muster::test {
namespace {

template <class Record, class Before>
std::vector<Record> sorted_within(std::vector<Record> const& records,
                                  std::vector<std::uint32_t> const& offsets, Before before) {
  return in_order(records, stable_order_within(records.size(), offsets, before));
}

class sorting_segments : public each_way {
 protected:
  template <class Record>
  void check(pattern values, std::size_t count, std::vector<std::uint32_t> const& offsets) {
    SCOPED_TRACE(testing::Message() << count << " records of " << sizeof(Record) << " bytes in "
                                    << offsets.size() - 1 << " segments, pattern "
                                    << static_cast<int>(values));
    auto const keys = make_values<typename Record::key_type>(values, count);
    auto const records = records_with<Record>(keys);
    auto const data = place(records);
    auto const starts = place(offsets);
    run([&](policy const& how) { segmented_sort_by(how, data, segments(starts), &Record::key); });
    EXPECT_TRUE(same_bytes(data.to_vector(), sorted_within(records, offsets, [&](auto i, auto j) {
                             return precedes(keys[i], keys[j]);
                           })));
  }
};

TEST_P(sorting_segments, every_shape_and_pattern) {
  for (shape const kind : all_shapes) {
    for (pattern const values : {pattern::any_bits, pattern::ordinary, pattern::few_values,
                                 pattern::descending, pattern::all_equal}) {
      check<record<float, 8, 4>>(values, 70'001, make_offsets(kind, 70'001));
    }
  }
}

TEST_P(sorting_segments, keys_that_defeat_interpolation) {
  for (shape const kind : all_shapes) {
    for (pattern const values : uneven_patterns)
      check<record<std::uint64_t, 12, 4>>(values, 30'001, make_offsets(kind, 30'001));
  }
}

TEST_P(sorting_segments, every_width_of_record_and_key) {
  for (std::size_t const count : {0, 1, 100, 60'001}) {
    for (shape const kind : {shape::tiny, shape::near_a_block, shape::inset}) {
      auto const offsets = make_offsets(kind, count);
      check<record<float, 4>>(pattern::edge_values, count, offsets);
      check<record<std::uint8_t, 5, 2>>(pattern::any_bits, count, offsets);
      check<record<double, 16, 8>>(pattern::clustered, count, offsets);
      check<record<std::int64_t, 40>>(pattern::ordinary, count, offsets);
      check<record<float, 64, 12>>(pattern::ordinary, count, offsets);
      check<record<double, 131, 1>>(pattern::ordinary, count, offsets);
    }
  }
}

TEST_P(sorting_segments, a_million_single_records_and_a_few_long_segments) {
  std::vector<std::uint32_t> offsets(1'000'001);
  std::iota(offsets.begin(), offsets.end(), 0);
  offsets.insert(offsets.end(), {2'000'000, 2'000'003, 2'005'000, 2'290'000, 2'590'000, 3'400'000});
  check<record<std::int32_t, 8>>(pattern::ordinary, 3'400'001, offsets);
}

TEST_P(sorting_segments, rows_by_keys_of_several_words) {
  struct entry {
    std::int64_t major;
    double minor;
    std::size_t number;
  };
  for (std::uint32_t const length : {5, 700, 9000}) {
    std::vector<entry> entries(length * 9);
    auto const majors = make_values<std::int64_t>(pattern::few_values, entries.size());
    auto const minors = make_values<double>(pattern::edge_values, entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = {majors[i], minors[i], i};
    std::vector<std::uint32_t> offsets;
    for (std::uint32_t at = 0; at <= entries.size(); at += length) offsets.push_back(at);
    auto const data = place(entries);
    run([&](policy const& how) {
      segmented_sort_by(how, data, rows(length), &entry::major, descending(&entry::minor));
    });
    auto const before = [&](auto i, auto j) {
      return majors[i] != majors[j] ? majors[i] < majors[j] : precedes(minors[j], minors[i]);
    };
    EXPECT_TRUE(same_bytes(data.to_vector(), sorted_within(entries, offsets, before)));
  }
}

MUSTER_RUN_EACH_WAY(sorting_segments);

using gpu_segments = gpu_test;

TEST_F(gpu_segments, a_graph_of_501_segments_replays_on_new_data_and_new_offsets) {
  constexpr std::size_t count = 200'000;
  device_array<float> values(count);
  device_array<std::uint32_t> starts(502);
  stream const queue;
  graph const recorded(queue, [&] { segmented_sort_by(on(queue), values, segments(starts)); });
  for (shape const kind : {shape::middling, shape::inset, shape::tiny}) {
    auto const keys = make_values<float>(pattern::any_bits, count, static_cast<int>(kind));
    auto offsets = make_offsets(kind, count);
    offsets.resize(502, offsets.back());
    copy_bytes(values.data(), keys.data(), count * sizeof(float));
    copy_bytes(starts.data(), offsets.data(), offsets.size() * sizeof offsets[0]);
    recorded.replay();
    EXPECT_TRUE(same_bytes(values.to_vector(), sorted_within(keys, offsets, [&](auto i, auto j) {
                             return precedes(keys[i], keys[j]);
                           })));
  }
}

}  // namespace
}  // namespace muster::test
