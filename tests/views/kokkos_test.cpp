#include <Kokkos_Core.hpp>

#include "views/view_checks.hpp"

namespace muster::test {
namespace {

class kokkos_views : public view_test {
 protected:
  template <class Layout>
  using matrix = Kokkos::View<float**, Layout, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  matrix<Kokkos::LayoutLeft> by_columns{memory.data(), 3, 4};
  matrix<Kokkos::LayoutRight> by_rows{memory.data(), 3, 4};
};

TEST_F(kokkos_views, those_with_gaps_are_refused) {
  expect_refused(Kokkos::subview(by_columns, 0, Kokkos::ALL()));
  expect_refused(Kokkos::subview(by_columns, std::pair(0, 2), Kokkos::ALL()));
  expect_refused(Kokkos::subview(by_rows, Kokkos::ALL(), 1));
}

TEST_F(kokkos_views, contiguous_ones_work) {
  expect_covers(by_columns, 0, 12);
  expect_covers(by_rows, 0, 12);
  expect_covers(Kokkos::subview(by_columns, Kokkos::ALL(), 2), 6, 3);
  expect_covers(Kokkos::subview(by_columns, std::pair(1, 3), std::pair(1, 2)), 4, 2);
  expect_covers(Kokkos::subview(by_rows, std::pair(1, 3), Kokkos::ALL()), 4, 8);
}

}  // namespace
}  // namespace muster::test
