#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <tuple>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

struct vector3 {
  float x, y, z;
};

struct identity {
  std::int64_t id;
};

struct motion {
  vector3 position;
  std::int16_t charge[3];
  bool alive;
  std::uint8_t group;
};

struct body : identity, motion {
  std::array<double, 2> mass;
  std::int32_t cell;
  char name[20];

  [[nodiscard]] float height() const { return position.z; }
};

/// Few distinct values in each member, so that later keys get a say.
std::vector<body> make_bodies(std::size_t count) {
  std::vector<body> bodies = random_records<body>(count);
  std::mt19937_64 random(count);
  auto const small = [&] { return static_cast<std::int16_t>(static_cast<int>(random() % 5) - 2); };
  for (body& each : bodies) {
    each.position = {small() * 0.5F, small() * 0.5F, small() * 0.5F};
    each.mass = {small() * 1e10, small() * 1e-10};
    each.alive = small() > 0;
    each.group %= 3;
    for (std::int16_t& charge : each.charge) charge = small();
    // Long common prefixes, characters above 127, noise after the terminator, and some with no terminator.
    std::size_t const length = random() % (sizeof each.name + 1);
    for (std::size_t i = 0; i < length; ++i) each.name[i] = random() % 8 == 0 ? '\xe9' : 'a';
    if (length < sizeof each.name) each.name[length] = '\0';
  }
  return bodies;
}

class keys : public each_way {
 protected:
  /// Sorting by `named` must order records as `before` does.
  template <class Record, class Before, class... Keys>
  void check_on(std::vector<Record> const& records, Before before, Keys... named) {
    auto const sorted = place(records);
    run([&](policy const& how) { sort_by(how, sorted, named...); });
    auto const order = stable_order(
        records.size(), [&](std::size_t i, std::size_t j) { return before(records[i], records[j]); });
    EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(records, order)));
  }

  template <class Value, class... Keys>
  void check(Value value, Keys... named) {
    for (std::size_t const count : {60, 2500, 20'001, 150'001}) {
      check_on(
          make_bodies(count), [&](body const& a, body const& b) { return value(a) < value(b); }, named...);
    }
  }
};
MUSTER_RUN_EACH_WAY(keys);

TEST_P(keys, members_of_bases_and_of_members) {
  check([](body const& b) { return b.id; }, &body::id);
  check([](body const& b) { return b.position.z; }, member(&body::position, &vector3::z));
  check([](body const& b) { return b.alive; }, &body::alive);
}

TEST_P(keys, elements_of_arrays) {
  check([](body const& b) { return b.charge[2]; }, element(&body::charge, 2));
  check([](body const& b) { return -b.mass[1]; }, descending(element(&body::mass, 1)));
}

TEST_P(keys, whole_arrays_compare_element_by_element) {
  check([](body const& b) { return std::tuple(b.charge[0], b.charge[1], b.charge[2]); }, &body::charge);
  check([](body const& b) { return std::tuple(-b.mass[0], -b.mass[1]); }, descending(&body::mass));
}

TEST_P(keys, several_in_one_word) {
  check([](body const& b) { return std::tuple(b.group, !b.alive, -b.position.x); }, &body::group,
        descending(&body::alive), descending(member(&body::position, &vector3::x)));
}

TEST_P(keys, several_across_words) {
  check([](body const& b) { return std::tuple(b.mass[0], b.position.y, b.group, b.id); },
        element(&body::mass, 0), member(&body::position, &vector3::y), &body::group, &body::id);
}

TEST_P(keys, several_in_a_small_record) {
  struct splat {
    std::uint32_t tile;
    std::int16_t depth;
    std::uint16_t payload;
  };
  for (std::size_t const count : {900, 200'003}) {
    check_on(
        random_records<splat>(count),
        [](splat const& a, splat const& b) {
          return std::tuple(a.tile % 2048, b.depth) < std::tuple(b.tile % 2048, a.depth);
        },
        low_bits(&splat::tile, 11), descending(&splat::depth));
  }
}

TEST_P(keys, low_bits_ignore_the_rest_and_the_sign) {
  for (int const bits : {0, 1, 21, 32}) {
    auto const low = [bits](body const& b) {
      return std::int64_t{static_cast<std::uint32_t>(b.cell)} % (std::int64_t{1} << bits);
    };
    check(low, low_bits(&body::cell, bits));
    if (bits == 21) check([&](body const& b) { return -low(b); }, descending(low_bits(&body::cell, bits)));
  }
}

TEST_P(keys, char_arrays_compare_as_strncmp) {
  auto const before = [](body const& a, body const& b) {
    return std::strncmp(a.name, b.name, sizeof a.name) < 0;
  };
  for (std::size_t const count : {60, 2500, 150'001}) {
    std::vector<body> const bodies = make_bodies(count);
    check_on(bodies, before, &body::name);
    check_on(bodies, [&](body const& a, body const& b) { return before(b, a); }, descending(&body::name));

    auto const input = place(bodies);
    auto const index_of = [&](auto found) { return static_cast<std::size_t>(found - bodies.begin()); };
    auto const last = argmax(where(), input, &body::name);
    ASSERT_TRUE(last);
    EXPECT_EQ(last->index, index_of(std::max_element(bodies.begin(), bodies.end(), before)));
    EXPECT_TRUE(same_bytes(last->value.data(), bodies[last->index].name, 1, sizeof(body::name)));
    EXPECT_EQ(argmin(where(), input, &body::name).value().index,
              index_of(std::min_element(bodies.begin(), bodies.end(), before)));
  }
}

TEST_P(keys, host_functions_run_on_host_data_and_are_refused_on_device_data) {
  float const scale = -2;
  auto const scaled = [scale](body const& b) { return scale * b.position.x; };
  if (on_device()) {
    auto const bodies = place(make_bodies(10));
    EXPECT_TRUE(refuses([&] { sort_by(where(), bodies, scaled); }, "only on the host"));
    EXPECT_TRUE(
        refuses([&] { static_cast<void>(sum(where(), bodies, device_key(scaled))); }, "only on the host"));
    return;
  }
  check([&](body const& b) { return std::tuple(scaled(b), b.group, -b.height()); }, scaled, &body::group,
        descending(&body::height));

  std::vector<body> const bodies = make_bodies(100'000);
  std::vector<float> values(bodies.size());
  std::transform(bodies.begin(), bodies.end(), values.begin(), scaled);
  EXPECT_EQ(sum(where(), bodies, scaled), exact_total(values));
  EXPECT_EQ(argmin(where(), bodies, scaled).value().index, extreme_index(values, true));
  EXPECT_EQ(max(where(), bodies, scaled), 2.0F);
  EXPECT_EQ(max_by(where(), bodies, scaled).value().id, bodies[extreme_index(values).value()].id);
}

TEST(key_arguments, an_exception_from_a_key_function_reaches_the_caller_and_changes_nothing) {
  std::vector<int> const original = make_values<int>(pattern::any_bits, 200'000);
  std::vector<int> values = original;
  auto const failing = [&](int value) {
    return value == original.back() ? throw std::domain_error("no key") : value;
  };
  EXPECT_THROW(sort_by(values, failing), std::domain_error);
  EXPECT_EQ(values, original);
}

TEST(key_arguments, impossible_keys_are_refused) {
  std::vector<body> bodies(2);
  EXPECT_TRUE(refuses([&] { sort_by(bodies, low_bits(&body::cell, 33)); }, "33 bits of a key that has 32"));
  EXPECT_TRUE(refuses([&] { sort_by(bodies, low_bits(&body::cell, -1)); }, "-1 bits"));
  EXPECT_TRUE(refuses([&] { sort_by(bodies, element(&body::charge, 3)); }, "past the array's end"));
  EXPECT_TRUE(refuses([&] { sort_by(bodies, decltype(&body::cell){}); }, "null member pointer"));
}

/// Copies itself by hand, as a `__half2` does, and has no default constructor.
struct hand_copied {
  explicit hand_copied(int initial) : value(initial) {}
  hand_copied(hand_copied const& other) : value(other.value) {}  // NOLINT(modernize-use-equals-default)
  hand_copied& operator=(hand_copied const&) = default;
  int value;
};

}  // namespace
}  // namespace muster::test

template <>
struct muster::is_record<muster::test::hand_copied> : std::true_type {};

namespace muster::test {
namespace {

TEST(records, a_trait_admits_types_that_copy_as_bytes) {
  device_array records(std::vector{hand_copied(2), hand_copied(1)});
  EXPECT_EQ(max_by(records, &hand_copied::value).value().value, 2);
  sort_by(records, &hand_copied::value);
  EXPECT_EQ(records.to_vector().front().value, 1);
}

}  // namespace
}  // namespace muster::test
