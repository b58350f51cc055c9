#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <muster/handwritten.hpp>

#include "handwritten/each_rung.hpp"
#include "support/each_way.hpp"

namespace muster::test {
namespace {

using wide = record<float, 32, 8>;

class gpu_sort : public each_rung<handwritten::sort_function> {
 protected:
  template <class Record>
  void check(pattern kind, std::size_t count) {
    auto const keys = make_values<typename Record::key_type>(kind, count);
    auto const records = records_with<Record>(keys);
    device_array const input(records);
    device_array<Record> output(count);
    handwritten::sort_scratch scratch(count);
    GetParam().run({span(input.data(), count), output.data(), &Record::key}, scratch, nullptr);
    EXPECT_TRUE(same_bytes(output.to_vector(), in_order(records, stable_order(keys))));
  }
};
MUSTER_RUN_EACH_RUNG(gpu_sort, sorts);

TEST_P(gpu_sort, gives_the_stable_order) {
  for_each_input([&](pattern kind, std::size_t count) { check<wide>(kind, count); });
}

TEST_P(gpu_sort, takes_any_record_layout_and_integer_keys) {
  for (pattern const kind : all_patterns) {
    for (std::size_t const count : {256, 4096, 9001}) {
      check<record<float, 4>>(kind, count);
      check<record<float, 11, 1>>(kind, count);
      check<record<std::int32_t, 12, 8>>(kind, count);
      check<record<std::uint32_t, 48, 3>>(kind, count);
    }
  }
}

// More tiles than one block scans at a time.
TEST_P(gpu_sort, takes_millions_of_records) { check<wide>(pattern::any_bits, 2'100'001); }

TEST_P(gpu_sort, replays_in_a_graph_and_agrees_with_the_library) {
  constexpr std::size_t count = 20'011;
  device_array<wide> input(count);
  device_array<wide> output(count);
  handwritten::sort_scratch scratch(2 * count);
  handwritten::sort_request const request(span<wide const>(input.data(), count), output.data(), &wide::key);
  stream const queue;
  graph const captured(queue, [&] { GetParam().run(request, scratch, queue.get()); });
  for (pattern const kind : {pattern::edge_values, pattern::any_bits}) {
    auto records = records_with<wide>(make_values<float>(kind, count));
    copy_bytes(input.data(), records.data(), count * sizeof(wide));
    captured.replay();
    sort_by(cpu, records, &wide::key);
    EXPECT_TRUE(same_bytes(output.to_vector(), records));
  }
}

TEST_P(gpu_sort, refuses_bad_arguments) {
  std::vector<wide> on_host(30);
  device_array memory(on_host);
  wide* const first = memory.data();
  handwritten::sort_scratch scratch(10);
  auto const sort = [&](wide const* input, std::size_t count, wide* output) {
    GetParam().run({span(input, count), output, &wide::key}, scratch, nullptr);
  };
  EXPECT_THROW(sort(first, 11, first + 11), std::invalid_argument);
  EXPECT_THROW(sort(first, 10, first + 9), std::invalid_argument);
  EXPECT_THROW(sort(first + 9, 10, first), std::invalid_argument);
  EXPECT_THROW(sort(on_host.data(), 10, first), std::invalid_argument);
  EXPECT_THROW(sort(first, 10, on_host.data()), std::invalid_argument);
  EXPECT_NO_THROW(sort(first, 10, first + 10));
}

TEST(sort_scratch, refuses_more_records_than_a_tag_can_number) {
  EXPECT_THROW(handwritten::sort_scratch{std::size_t{1} << 32U}, std::invalid_argument);
}

}  // namespace
}  // namespace muster::test
