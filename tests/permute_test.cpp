#include <cstdint>
#include <type_traits>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

class permuting : public each_way {};
MUSTER_RUN_EACH_WAY(permuting);

TEST_P(permuting, gathers_several_arrays_by_one_order) {
  for (std::size_t const count : interesting_sizes) {
    auto const order = stable_order(make_values<int>(pattern::any_bits, count));
    auto const floats = make_values<float>(pattern::any_bits, count);
    auto const odd = random_records<record<char, 7>>(count);
    auto const wide = random_records<record<char, 48>>(count);
    auto const narrow_order = place(order);
    auto const wide_order = place(std::vector<std::int64_t>(order.begin(), order.end()));
    auto const xs = place(floats);
    auto const ys = place(odd);
    auto const zs = place(wide);
    run([&](policy const& how) {
      permute(how, narrow_order, xs, ys);
      permute(how, wide_order, zs);
    });
    EXPECT_TRUE(same_bytes(xs.to_vector(), in_order(floats, order)));
    EXPECT_TRUE(same_bytes(ys.to_vector(), in_order(odd, order)));
    EXPECT_TRUE(same_bytes(zs.to_vector(), in_order(wide, order)));
    EXPECT_EQ(narrow_order.to_vector(), order);
  }
}

TEST_P(permuting, changes_nothing_by_an_order_that_is_no_permutation) {
  std::vector const original{10, 20, 30};
  for (std::vector<int> const& indices : {std::vector{2, 0, 0}, {1, 2, 3}, {1, -1, 0}}) {
    auto const order = place(indices);
    auto const values = place(original);
    auto const call = [&] { run([&](policy const& how) { permute(how, order, values); }); };
    EXPECT_TRUE(refuses(call, "no permutation"));
    EXPECT_EQ(values.to_vector(), original);
  }
}

TEST_P(permuting, refuses_other_lengths_and_overlaps) {
  auto const order = place(std::vector{1, 0});
  auto const two = place(std::vector{5, 6});
  auto const three = place(std::vector{5, 6, 7});
  EXPECT_TRUE(refuses([&] { permute(where(), order, two, three); }, "2 indices, but an array has 3"));
  EXPECT_TRUE(refuses([&] { permute(where(), order, two, two); }, "overlap"));
  EXPECT_TRUE(refuses([&] { permute(where(), order, order); }, "overlap"));
  EXPECT_EQ(two.to_vector(), (std::vector{5, 6}));
}

TEST_P(permuting, takes_zips_and_more_arrays_than_one_holds) {
  auto const values = make_values<int>(pattern::any_bits, 5000);
  auto const order = stable_order(values);
  auto const indices = place(order);
  std::vector<placed<int>> arrays;
  while (arrays.size() < 18) arrays.push_back(place(values));
  auto const six = [&](std::size_t i) {
    return zip(arrays[i], arrays[i + 1], arrays[i + 2], arrays[i + 3], arrays[i + 4], arrays[i + 5]);
  };
  run([&](policy const& how) { permute(how, indices, six(0), six(6), six(12)); });
  for (auto const& array : arrays) EXPECT_EQ(array.to_vector(), in_order(values, order));
}

TEST_P(permuting, finds_one_repeat_among_many) {
  auto const values = make_values<int>(pattern::any_bits, 300'007);
  auto repeating = stable_order(values);
  repeating[123'456] = repeating[7];
  auto const order = place(repeating);
  auto const array = place(values);
  EXPECT_TRUE(
      refuses([&] { run([&](policy const& how) { permute(how, order, array); }); }, "no permutation"));
  EXPECT_EQ(array.to_vector(), values);
}

class gathering : public each_way {};
MUSTER_RUN_EACH_WAY(gathering);

TEST_P(gathering, takes_any_length_and_repeats) {
  auto const floats = make_values<float>(pattern::any_bits, 5000);
  auto const odd = random_records<record<char, 7>>(5000);
  auto const wide = random_records<record<char, 48>>(5000);
  for (std::size_t const count : interesting_sizes) {
    auto order = make_values<std::uint32_t>(pattern::any_bits, count);
    for (std::uint32_t& index : order) index %= 5000;
    auto const picked = [&](auto const& values) {
      std::decay_t<decltype(values)> chosen;
      for (std::uint32_t const index : order) chosen.push_back(values[index]);
      return chosen;
    };
    auto const narrow_order = place(order);
    auto const wide_order = place(std::vector<std::int64_t>(order.begin(), order.end()));
    auto const xs = place(floats);
    auto const ys = place(odd, 1);
    auto const zs = place(wide);
    auto const xs_out = place(std::vector<float>(count));
    auto const ys_out = place(std::vector<record<char, 7>>(count));
    auto const zs_out = place(std::vector<record<char, 48>>(count));
    run([&](policy const& how) {
      gather(how, narrow_order, zip(xs, ys), zip(xs_out, ys_out));
      gather(how, wide_order, zs, zs_out);
    });
    EXPECT_TRUE(same_bytes(xs_out.to_vector(), picked(floats)));
    EXPECT_TRUE(same_bytes(ys_out.to_vector(), picked(odd)));
    EXPECT_TRUE(same_bytes(zs_out.to_vector(), picked(wide)));
  }
}

// With 512 KB of L2 cache, as a tuning of the tests has, one of these columns fits, and three do not.
TEST_P(gathering, takes_many_narrow_columns_by_a_coherent_order_and_one_at_random) {
  constexpr std::size_t count = 100'003;
  auto const values = make_values<int>(pattern::any_bits, count);
  for (pattern const kind : {pattern::ascending, pattern::any_bits}) {
    auto order = stable_order(make_values<int>(kind, count, 2));
    std::swap(order.front(), order.back());
    auto const indices = place(order);
    std::vector<placed<int>> arrays;
    while (arrays.size() < 6) arrays.push_back(place(values));
    run([&](policy const& how) {
      gather(how, indices, zip(arrays[0], arrays[1], arrays[2]), zip(arrays[3], arrays[4], arrays[5]));
      permute(how, indices, arrays[0], arrays[1], arrays[2]);
    });
    for (auto const& array : arrays) EXPECT_TRUE(same_bytes(array.to_vector(), in_order(values, order)));
    order[77] = order[5];
    auto const repeating = place(order);
    EXPECT_TRUE(refuses(
        [&] { run([&](policy const& how) { permute(how, repeating, arrays[0], arrays[1], arrays[2]); }); },
        "no permutation"));
  }
}

TEST_P(gathering, reports_an_index_out_of_range_and_leaves_its_element) {
  auto const values = place(std::vector{10, 20, 30});
  auto const order = place(std::vector{2, 3, -1, 0});
  auto const output = place(std::vector{1, 2, 3, 4, 5});
  EXPECT_TRUE(
      refuses([&] { run([&](policy const& how) { gather(how, order, values, output); }); }, "out of range"));
  EXPECT_EQ(output.to_vector(), (std::vector{30, 2, 3, 10, 5}));
  EXPECT_TRUE(refuses([&] { run([&](policy const& how) { gather(how, order, span<int>(), output); }); },
                      "out of range"));
  EXPECT_TRUE(
      refuses([&] { gather(where(), order, values, values); }, "has room for 3 elements, but needs 4"));
  EXPECT_TRUE(refuses([&] { gather(where(), order, output, output); }, "overlap"));
  EXPECT_TRUE(refuses([&] { gather(where(), order, values, order); }, "overlap"));
}

}  // namespace
}  // namespace muster::test
