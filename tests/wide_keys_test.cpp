// 128-bit integers, and arrays of bytes.
#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

using detail::int128;
using detail::uint128;

/// Their leading bytes often tie, and some of them are zero.
template <class Key>
std::vector<Key> keys_that_tie(std::size_t count) {
  std::mt19937 random(static_cast<unsigned>(count));
  std::vector<Key> keys(count);
  for (std::size_t i = 0; i < count * sizeof(Key); ++i)
    reinterpret_cast<std::uint8_t*>(keys.data())[i] =
        std::array<std::uint8_t, 3>{0, 0x7f, 0xff}.at(i % 7 == 0 || i % 8 == 7 ? random() % 3 : 0);
  return keys;
}

class wide_keys : public each_way {
 protected:
  template <class Key>
  void check(Key const& lowest, Key const& highest) {
    for (std::size_t const count : {1, 300, 90'001}) {
      SCOPED_TRACE(testing::Message() << count << " of " << sizeof(Key) << " bytes");
      auto const keys = keys_that_tie<Key>(count);
      auto const data = place(keys);
      auto const top = std::max_element(keys.begin(), keys.end());
      auto const bottom = std::min_element(keys.begin(), keys.end());
      EXPECT_EQ(argmax(where(), data).value().index, top - keys.begin());
      EXPECT_EQ(argmax(where(), data, descending()).value().index, bottom - keys.begin());
      auto const both = minmax(where(), data).value();
      EXPECT_TRUE(both.min == *bottom && both.max == *top);

      auto const offsets = place(std::vector<std::size_t>{0, 0, count});
      auto const maxima = place(std::vector<Key>(2));
      auto const minima = place(std::vector<Key>(2));
      auto const order = place(std::vector<std::uint32_t>(count));
      run([&](policy const& how) {
        segmented_max(how, data, segments(offsets), maxima);
        segmented_min(how, data, segments(offsets), minima);
        argsort(how, data, order, descending());
      });
      EXPECT_TRUE(same_bytes(maxima.to_vector(), {lowest, *top}));
      EXPECT_TRUE(same_bytes(minima.to_vector(), {highest, *bottom}));
      EXPECT_EQ(order.to_vector(),
                stable_order(count, [&](std::size_t i, std::size_t j) { return keys[j] < keys[i]; }));

      std::map<Key, int> groups;
      for (Key const& key : keys) ++groups[key];
      std::vector<int> sizes;
      sizes.reserve(groups.size());
      for (auto const& group : groups) sizes.push_back(group.second);
      auto const names = place(std::vector<Key>(groups.size()));
      auto const counts = place(std::vector<int>(groups.size()));
      EXPECT_EQ(count_by_key(where(), data, names, counts), groups.size());
      EXPECT_EQ(counts.to_vector(), sizes);
    }
  }

  template <std::size_t Size>
  void check_bytes() {
    std::array<unsigned char, Size> highest{};
    highest.fill(0xff);
    check<decltype(highest)>({}, highest);
  }
};
MUSTER_RUN_EACH_WAY(wide_keys);

TEST_P(wide_keys, integers_of_128_bits_order_as_numbers) {
  constexpr auto highest = static_cast<int128>(~uint128{0} >> 1U);
  check<int128>(-highest - 1, highest);
  check<uint128>(0, ~uint128{0});
}

TEST_P(wide_keys, bytes_order_as_for_memcmp) {
  check_bytes<4>();
  check_bytes<16>();
  check_bytes<19>();
}

}  // namespace
}  // namespace muster::test
