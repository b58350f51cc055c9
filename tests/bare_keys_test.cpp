// The CPU sorts bare keys unstably, yet zeros and NaNs must keep their input order.
#include <cmath>
#include <cstdint>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"
#include "support/odd_float_modes.hpp"
#include "support/shapes.hpp"
#include "support/thread_limit.hpp"

namespace muster::test {
namespace {

template <class T>
void check_both_directions(std::vector<T> const& values) {
  SCOPED_TRACE(testing::Message() << values.size() << " keys of " << sizeof(T) << " bytes");
  auto const rising = in_order(values, stable_order(values));
  auto const falling = in_order(values, stable_order(values, true));
  for (int const threads : {1, 5}) {
    thread_limit const limit(threads);
    odd_float_modes const modes;
    std::vector<T> in_place = values;
    std::vector<T> copied(values.size());
    sort_into(cpu, in_place, copied, descending());
    sort(cpu, in_place);
    EXPECT_TRUE(same_bytes(in_place, rising));
    EXPECT_TRUE(same_bytes(copied, falling));
  }
}

template <class... Types>
void check_types(pattern kind) {
  for (std::size_t const count : {2, 64, 65, 129, 5000, 150'001})
    (check_both_directions(make_values<Types>(kind, count)), ...);
}

TEST(bare_keys, integers_sort_in_both_directions) {
  for (pattern const kind : {pattern::any_bits, pattern::edge_values})
    check_types<std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(kind);
}

TEST(bare_keys, floats_sort_in_both_directions) {
  for (pattern const kind : {pattern::any_bits, pattern::finite, pattern::edge_values, pattern::every_scale})
    check_types<__half, __nv_bfloat16, float, double>(kind);
}

TEST(bare_keys, one_odd_float_is_noticed_wherever_it_is) {
  for (float const odd : {-0.0F, NAN, -NAN}) {
    for (std::size_t at = 0; at < 70; ++at) {
      std::vector<float> values(70);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 3) - 1;
      values[at] = odd;
      check_both_directions(values);
    }
  }
}

TEST(bare_keys, keep_their_ties_in_order_within_segments) {
  auto const values = make_values<float>(pattern::edge_values, 100'000);
  for (shape const kind : all_shapes) {
    auto const offsets = make_offsets(kind, values.size());
    auto const order = stable_order_within(values.size(), offsets, [&](std::uint32_t i, std::uint32_t j) {
      return precedes(values[j], values[i]);
    });
    std::vector<float> sorted = values;
    segmented_sort_by(cpu, sorted, segments(offsets), descending());
    EXPECT_TRUE(same_bytes(sorted, in_order(values, order))) << static_cast<int>(kind);
  }
}

TEST(bare_keys, low_bits_leave_the_rest_in_input_order) {
  struct cell {
    std::uint32_t number;
  };
  std::vector<cell> cells{{0x302}, {0x101}, {0x202}, {0x001}};
  sort_by(cpu, cells, low_bits(&cell::number, 8));
  EXPECT_TRUE(same_bytes(cells, {{0x101}, {0x001}, {0x302}, {0x202}}));

  // Only more than a few could be mistaken for bare keys.
  std::vector<std::uint32_t> const numbers = make_values<std::uint32_t>(pattern::any_bits, 1000);
  cells.resize(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) cells[i] = {numbers[i]};
  auto const expected = in_order(cells, stable_order(numbers.size(), [&](std::size_t i, std::size_t j) {
                                   return numbers[i] % 256 < numbers[j] % 256;
                                 }));
  sort_by(cpu, cells, low_bits(&cell::number, 8));
  EXPECT_TRUE(same_bytes(cells, expected));
}

}  // namespace
}  // namespace muster::test
