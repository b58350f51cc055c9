#include <cstdint>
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

}  // namespace
}  // namespace muster::test
