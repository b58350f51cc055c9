#include <cuda/std/array>
#include <cuda/std/mdspan>
#if __has_include(<mdspan>)
#include <array>
#include <mdspan>
#endif

#include "views/view_checks.hpp"

namespace muster::test {
namespace {

class mdspan_views : public view_test {
 protected:
  using extents = cuda::std::dextents<int, 2>;

  auto strided(std::size_t first, extents shape, cuda::std::array<int, 2> strides) {
    return cuda::std::mdspan(memory.data() + first,
                             cuda::std::layout_stride::mapping<extents>(shape, strides));
  }
};

TEST_F(mdspan_views, those_with_gaps_are_refused) {
  expect_refused(strided(0, extents(1, 4), {1, 3}));
  expect_refused(strided(1, extents(2, 2), {4, 1}));
}

TEST_F(mdspan_views, contiguous_ones_work) {
  expect_covers(cuda::std::mdspan(memory.data(), 3, 4), 0, 12);
  expect_covers(cuda::std::mdspan<float, extents, cuda::std::layout_left>(memory.data() + 2, 2, 3), 2, 6);
  expect_covers(strided(3, extents(3, 2), {1, 3}), 3, 6);
  expect_covers(strided(5, extents(1, 2), {4, 1}), 5, 2);
}

#ifdef __cpp_lib_mdspan
TEST_F(mdspan_views, the_standard_ones_are_treated_alike) {
  using shape = std::dextents<int, 2>;
  expect_covers(std::mdspan(memory.data() + 2, 2, 3), 2, 6);
  expect_refused(
      std::mdspan(memory.data(), std::layout_stride::mapping<shape>(shape(2, 2), std::array{4, 1})));
}
#endif

}  // namespace
}  // namespace muster::test
