// What a view of floats must do, whichever library it comes from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"

namespace muster::test {

/// The memory under the views: 12 down to 1.
class view_test : public testing::Test {
 protected:
  static constexpr std::size_t count = 12;

  /// The view must be refused in every place where a range goes, and nothing may change.
  template <class View>
  void expect_refused(View&& view) {
    auto const size = static_cast<std::size_t>(view.size());
    std::vector<float> other(size, 5);
    std::vector<std::uint32_t> order(size);
    std::iota(order.rbegin(), order.rend(), 0);
    auto const expect = [](std::function<void()> const& call) {
      EXPECT_TRUE(refuses(call, "not contiguous"));
    };
    expect([&] { static_cast<void>(muster::sum(view)); });
    expect([&] { static_cast<void>(muster::argmax(view)); });
    expect([&] { muster::sort(view); });
    expect([&] { sort_into(other, view); });
    expect([&] { sort_into(span(memory.data(), size), view); });
    expect([&] { top_k(other, view); });
    expect([&] { permute(order, other, view); });
    expect([&] { segmented_sum(other, rows(1), view); });
    expect([&] { count_by_key(other, view, order); });
    expect([&] { static_cast<void>(device_array<float>(view)); });
    EXPECT_EQ(memory, descending_values());
  }

  /// The view must stand for `memory[first, first + size)` and nothing else, as input and as output.
  template <class View>
  void expect_covers(View&& view, std::size_t first, std::size_t size) {
    std::vector<float> expected = descending_values();
    float* const begin = expected.data() + first;
    EXPECT_EQ(muster::sum(view), std::accumulate(begin, begin + size, 0.0F));
    muster::sort(view);
    std::reverse(begin, begin + size);
    EXPECT_EQ(memory, expected);
    sort_into(std::vector<float>(size, -1), view);
    std::fill_n(begin, size, -1);
    EXPECT_EQ(memory, expected);
    std::iota(memory.rbegin(), memory.rend(), 1);
  }

  std::vector<float> memory = descending_values();

 private:
  static std::vector<float> descending_values() { return {12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1}; }
};

}  // namespace muster::test
