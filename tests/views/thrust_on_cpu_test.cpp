#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#include <gtest/gtest.h>
#include <thrust/device_vector.h>

#include <vector>

#include <muster/muster.hpp>

TEST(thrust_on_the_cpu, a_device_vector_takes_a_plain_lambda) {
  thrust::device_vector<int> values(std::vector{1, 3, 2});
  muster::sort_by(values, [](int value) { return -value; });
  EXPECT_EQ(std::vector<int>(values.begin(), values.end()), (std::vector{3, 2, 1}));
}
