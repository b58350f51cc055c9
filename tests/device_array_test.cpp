#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"

namespace muster::test {
namespace {

// These hold with a GPU and without one.

TEST(device_arrays, copy_a_range_or_hold_zeros) {
  device_array const copied(std::vector{1, 2, 3});
  EXPECT_EQ(copied.to_vector(), (std::vector{1, 2, 3}));
  EXPECT_EQ(device_array<int>(span(copied.data() + 1, 2)).to_vector(), (std::vector{2, 3}));
  EXPECT_EQ(device_array<int>(2).to_vector(), (std::vector{0, 0}));
  EXPECT_TRUE(device_array<int>().to_vector().empty());
}

TEST(device_arrays, move_their_memory) {
  device_array first(std::vector{1, 2, 3});
  int const* const address = first.data();
  device_array<int> second(5);
  second = std::move(first);
  EXPECT_EQ(second.data(), address);
  EXPECT_EQ(second.size(), 3);
}

TEST(device_arrays, work_with_every_policy_that_may_choose) {
  device_array values(std::vector{3.0F, 1.0F, 2.0F});
  device_array<result<float>> total(1);
  sort(on(nullptr), values);
  sum_into(on(nullptr), values, total);
  EXPECT_EQ(values.to_vector(), (std::vector{1.0F, 2.0F, 3.0F}));
  EXPECT_EQ(total.to_vector()[0].value, 6);
}

TEST(device_arrays, say_how_much_memory_was_missing) {
  constexpr std::size_t count = std::size_t{1} << 56U;
  try {
    device_array<double> const huge(count);
    ADD_FAILURE() << "got " << huge.size();
  } catch (out_of_memory const& error) {
    EXPECT_EQ(error.bytes(), 8 * count);
    EXPECT_NE(std::string(error.what()).find(std::to_string(8 * count)), std::string::npos);
  }
  EXPECT_THROW(device_array<double>{~std::size_t{0}}, out_of_memory);
  EXPECT_TRUE(refuses([] { device_array<int> const copy(span<int>(nullptr, 2)); }, "null pointer"));
}

TEST(devices, the_gpu_policy_uses_a_gpu_or_says_there_is_none) {
  std::vector values{2, 1};
  try {
    sort(gpu, values);
    EXPECT_FALSE(gpu_name().empty());
    EXPECT_EQ(values, (std::vector{1, 2}));
  } catch (cuda_error const& error) {
    EXPECT_FALSE(gpu_available());
    EXPECT_NE(error.code(), 0);
    EXPECT_EQ(values, (std::vector{2, 1}));
  }
}

using gpu_ranges = gpu_test;

TEST_F(gpu_ranges, the_cpu_policy_refuses_device_data) {
  device_array<int> values(3);
  EXPECT_TRUE(refuses([&] { sort(cpu, values); }, "device memory"));
}

TEST_F(gpu_ranges, host_and_device_ranges_mix) {
  std::vector const values{3, 1, 2};
  device_array<int> sorted(3);
  std::vector<std::uint32_t> order(3);
  device_array<result<std::int64_t>> total(1);
  sort_into(values, sorted);
  argsort(sorted, order, descending());
  sum_into(values, total);
  permute(order, sorted);
  EXPECT_EQ(sorted.to_vector(), (std::vector{3, 2, 1}));
  EXPECT_EQ(total.to_vector()[0].value, 6);
}

}  // namespace
}  // namespace muster::test
