#include <array>
#include <xtensor/xadapt.hpp>
#include <xtensor/xarray.hpp>
#include <xtensor/xstrided_view.hpp>
#include <xtensor/xview.hpp>

#include "views/view_checks.hpp"

namespace muster::test {
namespace {

class xtensor_views : public view_test {
 protected:
  auto matrix() {
    return xt::adapt(memory.data(), count, xt::no_ownership(), std::array<std::size_t, 2>{3, 4});
  }
};

TEST_F(xtensor_views, those_with_gaps_or_that_run_backwards_are_refused) {
  auto whole = matrix();
  expect_refused(xt::col(whole, 0));
  expect_refused(xt::view(whole, xt::range(0, 2), xt::range(1, 3)));
  expect_refused(xt::view(whole, 1, xt::range(3, 0, -1)));
  expect_refused(xt::strided_view(whole, {xt::range(0, 3, 2), xt::all()}));
}

TEST_F(xtensor_views, contiguous_ones_work_from_their_own_offset) {
  auto whole = matrix();
  expect_covers(whole, 0, 12);
  expect_covers(xt::row(whole, 1), 4, 4);
  expect_covers(xt::view(whole, xt::range(1, 3), xt::all()), 4, 8);
  expect_covers(xt::view(whole, xt::range(2, 3), xt::range(1, 3)), 9, 2);
  expect_covers(xt::strided_view(whole, {2, xt::all()}), 8, 4);
  EXPECT_EQ(muster::sum(xt::xarray<float>(whole)), 78);
}

}  // namespace
}  // namespace muster::test
