#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

class dots : public each_way {
 protected:
  template <class T>
  [[nodiscard]] auto of(std::vector<T> const& a, std::vector<T> const& b,
                        std::size_t misalignment = 0) const {
    auto const x = place(a, misalignment);
    auto const y = place(b);
    sum_t<T> const returned = dot(where(), x, y);
    auto const written =
        written_by<sum_t<T>>([&](policy const& how, auto* out) { dot_into(how, x, y, out); });
    EXPECT_EQ(bits_of(written.value), bits_of(returned));
    EXPECT_EQ(written.count, a.size());
    return returned;
  }

  /// A product of floats is exact in a double. One of doubles is two, unless it is near the ends of the
  /// range.
  template <class T>
  void check(pattern kind, std::size_t count, std::size_t misalignment = 0) {
    SCOPED_TRACE(testing::Message() << count << " of " << sizeof(T) << " bytes, pattern "
                                    << static_cast<int>(kind));
    auto const a = make_values<T>(kind, count);
    auto const b = make_values<T>(kind, count, 2);
    big_sum total;
    for (std::size_t i = 0; i < count; ++i) {
      double const product = static_cast<double>(number(a[i])) * number(b[i]);
      total.add(product);
      if (std::isfinite(product))
        total.add(std::fma(static_cast<double>(number(a[i])), number(b[i]), -product));
    }
    if constexpr (sizeof(T) == 8) {
      EXPECT_EQ(bits_of(of(a, b, misalignment)), bits_of(total.to_double()));
    } else {
      EXPECT_EQ(bits_of(of(a, b, misalignment)), bits_of(total.to_float()));
    }
  }
};
MUSTER_RUN_EACH_WAY(dots);

TEST_P(dots, are_rounded_once) {
  for (std::size_t const count : interesting_sizes) {
    check<float>(pattern::ordinary, count);
    check<double>(pattern::ordinary, count);
  }
  for (pattern const kind :
       {pattern::finite, pattern::edge_values, pattern::every_scale, pattern::all_equal}) {
    for (std::size_t const count : {1, 2, 5, 70'001}) {
      check<float>(kind, count, 4);
      check<__half>(kind, count);
      check<__nv_bfloat16>(kind, count, 2);
    }
  }
  check<double>(pattern::ordinary, 9001, 8);
}

TEST_P(dots, products_beyond_the_range_cancel) {
  constexpr double most = std::numeric_limits<double>::max();
  constexpr float most_float = std::numeric_limits<float>::max();
  EXPECT_EQ(of<double>({most, 3, -most}, {most, 5, most}), 15);
  EXPECT_EQ(of<float>({most_float, 3, -most_float}, {most_float, 5, most_float}), 15);
  EXPECT_EQ(of<double>({most, most}, {-most, -most}), -INFINITY);
  EXPECT_EQ(of<double>({1 + 0x1p-52, -1}, {1 - 0x1p-52, 1}), -0x1p-104);
  // Enough of the largest product to fill every counter.
  std::vector<double> many(2'000'001, most);
  std::vector<double> signs = many;
  std::fill(signs.begin() + 1'000'000, signs.end(), -most);
  signs.back() = 0x1p-1000;
  EXPECT_EQ(of(many, signs), most * 0x1p-1000);
}

TEST_P(dots, products_below_the_range_add_up_and_break_ties) {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  EXPECT_EQ(of<double>({least}, {0.5}), 0);
  EXPECT_EQ(of<double>({least, least}, {0.5, least}), least);
  EXPECT_EQ(of<double>({least}, {1.5}), 2 * least);
  EXPECT_EQ(of<double>({least, least}, {1.5, -least}), least);
  EXPECT_EQ(of<double>({1, 0x1p-53, least}, {1, 1, least}), 1 + 0x1p-52);
  EXPECT_EQ(of(std::vector(1024, least), std::vector(1024, 0x1p-9)), 2 * least);
  EXPECT_EQ(bits_of(of<double>({least}, {-least})), bits_of(-0.0));
  EXPECT_EQ(bits_of(of<double>({-0.0}, {1})), 0);
}

TEST_P(dots, infinities_follow_their_signs) {
  EXPECT_EQ(of<double>({-INFINITY, 1}, {-2, 5}), INFINITY);
  EXPECT_TRUE(std::isnan(of<double>({INFINITY}, {0})));
  EXPECT_TRUE(std::isnan(of<double>({INFINITY, 1}, {1, -INFINITY})));
}

TEST_P(dots, of_integers_have_64_bits) {
  constexpr int least = std::numeric_limits<int>::min();
  EXPECT_EQ(of<std::int8_t>({-128, 127, 5}, {-128, -128, 3}), 143);
  EXPECT_EQ(of<std::uint32_t>({~0U}, {~0U}), 0xffff'fffe'0000'0001);
  EXPECT_EQ(of(std::vector<std::int16_t>(100'001, -32'768), std::vector<std::int16_t>(100'001, 32'767)),
            -100'001LL * 32'768 * 32'767);
  auto const two = place(std::vector{least, least});
  auto const three = place(std::vector{1, 2, 3});
  EXPECT_THROW(static_cast<void>(dot(where(), two, two)), std::overflow_error);
  EXPECT_TRUE(refuses([&] { static_cast<void>(dot(where(), two, three)); }, "unequal lengths, 2 and 3"));
}

}  // namespace
}  // namespace muster::test
