#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

template <class T>
struct body {
  T part[5];
  std::int16_t charge;
};

class several_keys : public each_way {
 protected:
  template <class T>
  void check(pattern kind, std::size_t count) {
    SCOPED_TRACE(testing::Message() << count << " of pattern " << static_cast<int>(kind));
    std::array<std::vector<T>, 5> parts;
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = make_values<T>(kind, count, k);
    auto const charges = make_values<std::int16_t>(kind, count);
    std::vector<body<T>> bodies(count);
    for (std::size_t i = 0; i < count; ++i)
      bodies[i] = {{parts[0][i], parts[1][i], parts[2][i], parts[3][i], parts[4][i]}, charges[i]};
    auto const input = place(bodies);
    auto const key = [](std::size_t k) { return element(&body<T>::part, k); };

    auto const box = bounds(where(), input, key(0), key(1), key(2), key(3), key(4));
    auto const totals = sums(where(), input, key(0), key(1), key(2), key(3), key(4));
    auto const written_box = place(std::vector<result<min_max<T>>>(2));
    auto const written_totals = place(std::vector<result<sum_t<T>>>(2));
    run([&](policy const& how) {
      bounds_into(how, input, written_box, key(0), key(1));
      sums_into(how, input, written_totals, key(0), key(1));
    });
    ASSERT_EQ(box.has_value(), count > 0);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      EXPECT_EQ(bits_of(totals[k]), bits_of(exact_total(parts[k])));
      if (count == 0) continue;
      EXPECT_EQ(bits_of((*box)[k].min), bits_of(parts[k][*extreme_index(parts[k], true)]));
      EXPECT_EQ(bits_of((*box)[k].max), bits_of(parts[k][*extreme_index(parts[k])]));
    }
    EXPECT_EQ(bits_of(written_totals.to_vector()[1].value), bits_of(exact_total(parts[1])));
    EXPECT_EQ(written_box.to_vector()[1].status, count > 0 ? status::ok : status::empty);
    if (count == 0) return;
    EXPECT_EQ(bits_of(written_box.to_vector()[1].value.max), bits_of(parts[1][*extreme_index(parts[1])]));

    auto const [charge, first] = sums(where(), input, &body<T>::charge, key(0));
    EXPECT_EQ(charge, std::accumulate(charges.begin(), charges.end(), std::int64_t{0}));
    EXPECT_EQ(bits_of(first), bits_of(exact_total(parts[0])));
    EXPECT_EQ(std::get<1>(bounds(where(), input, key(0), &body<T>::charge).value()).max,
              charges[*extreme_index(charges)]);
  }
};

TEST_P(several_keys, each_key_gets_what_it_would_alone) {
  for (std::size_t const count : {0, 1, 1000, 100'003}) {
    for (pattern const kind : {pattern::ordinary, pattern::edge_values}) {
      check<float>(kind, count);
      check<double>(kind, count);
    }
  }
}

TEST_P(several_keys, a_sum_that_does_not_fit_throws) {
  using item = std::pair<std::int64_t, std::int64_t>;
  auto const input = place(std::vector<item>(3, {1, std::numeric_limits<std::int64_t>::max()}));
  EXPECT_THROW(static_cast<void>(sums(where(), input, &item::first, &item::second)), std::overflow_error);
}

MUSTER_RUN_EACH_WAY(several_keys);

}  // namespace
}  // namespace muster::test
