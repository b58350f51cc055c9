#include <Eigen/Core>

#include "views/view_checks.hpp"

namespace muster::test {
namespace {

class eigen_views : public view_test {
 protected:
  Eigen::Map<Eigen::Matrix3Xf> by_columns{memory.data(), 3, 4};
  Eigen::Map<Eigen::Matrix<float, 3, 4, Eigen::RowMajor>> by_rows{memory.data()};
};

TEST_F(eigen_views, those_with_gaps_are_refused) {
  expect_refused(by_columns.row(0));
  expect_refused(by_columns.block(0, 0, 2, 2));
  expect_refused(by_columns.block(1, 0, 1, 4));
  expect_refused(by_columns.diagonal());
  expect_refused(by_rows.col(1));
  expect_refused(Eigen::Map<Eigen::VectorXf, 0, Eigen::InnerStride<2>>(memory.data(), 6));
}

TEST_F(eigen_views, contiguous_ones_work) {
  expect_covers(by_columns, 0, 12);
  expect_covers(by_columns.transpose(), 0, 12);
  expect_covers(by_columns.col(2), 6, 3);
  expect_covers(by_columns.block(0, 1, 3, 2), 3, 6);
  expect_covers(by_columns.block(1, 1, 2, 1), 4, 2);
  expect_covers(by_columns.row(1).head(1), 1, 1);
  expect_covers(by_columns.row(1).head(0), 1, 0);
  expect_covers(by_rows.row(1), 4, 4);
  EXPECT_EQ(sum(Eigen::Matrix3Xf(by_columns)), 78);
  EXPECT_EQ(sum(by_columns.row(0).eval()), 30);
}

}  // namespace
}  // namespace muster::test
