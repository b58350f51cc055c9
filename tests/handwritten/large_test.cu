// Lengths at which 32-bit arithmetic breaks. The data is made and checked on the GPU.
#include <cstddef>
#include <cstdint>

#include <muster/handwritten.hpp>

#include "support/cuda_check.hpp"
#include "support/gpu.hpp"

namespace muster::test {
namespace {

constexpr std::size_t past_2_31 = (std::size_t{1} << 31U) + 4099;
constexpr std::size_t past_2_32 = (std::size_t{1} << 32U) + 4099;

template <class Visit>
__global__ void visit_indices(std::size_t count, Visit visit) {
  std::size_t const i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) visit(i);
}

template <class Visit>
void for_each_index(std::size_t count, Visit visit) {
  visit_indices<<<count / 256 + 1, 256>>>(count, visit);
  check(cudaGetLastError());
}

bool has_room_for(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free > bytes + bytes / 16;
}

/// Ones at every 1024th place and a 5 at the end: few enough to add exactly.
device_array<float> sparse_values(std::size_t count) {
  device_array<float> values(count);
  for_each_index(count, [=, data = values.data()] __device__(std::size_t i) {
    data[i] = i == count - 1 ? 5 : i % 1024 == 0 ? 1 : 0;
  });
  return values;
}

using gpu_large = gpu_test;

TEST_F(gpu_large, sums) {
  if (!has_room_for(past_2_32 * sizeof(float))) GTEST_SKIP() << "too little GPU memory";
  auto const values = sparse_values(past_2_32);
  handwritten::reduction_scratch scratch(past_2_32);
  constexpr std::size_t ones = past_2_32 / 1024 + 1;
  for (auto const& [idea, run] : handwritten::sums) {
    device_array<float> total(1);
    run({values.data(), values.size()}, total.data(), scratch, nullptr);
    EXPECT_EQ(total.to_vector()[0], static_cast<float>(ones + 5)) << idea;
  }
}

TEST_F(gpu_large, argmaxes) {
  if (!has_room_for(past_2_32 * sizeof(float))) GTEST_SKIP() << "too little GPU memory";
  auto const values = sparse_values(past_2_32);
  handwritten::reduction_scratch scratch(past_2_32);
  for (auto const& [idea, run] : handwritten::argmaxes) {
    device_array<std::size_t> index(1);
    run({values.data(), values.size()}, index.data(), scratch, nullptr);
    EXPECT_EQ(index.to_vector()[0], past_2_32 - 1) << idea;
  }
}

struct keyed {
  std::uint32_t key;
};

/// Multiplying by a prime that does not divide the count permutes the indices.
void shuffle_indices(keyed* records, std::size_t count) {
  for_each_index(count, [=] __device__(std::size_t i) { records[i].key = i * 1'000'000'007 % count; });
}

bool holds_its_indices(keyed const* records, std::size_t count) {
  device_array<unsigned> wrong(1);
  for_each_index(count, [=, flag = wrong.data()] __device__(std::size_t i) {
    if (records[i].key != i) *flag = 1;
  });
  return wrong.to_vector()[0] == 0;
}

TEST_F(gpu_large, sorts) {
  if (!has_room_for(past_2_31 * (2 * sizeof(keyed) + 17))) GTEST_SKIP() << "too little GPU memory";
  device_array<keyed> input(past_2_31);
  shuffle_indices(input.data(), past_2_31);
  ASSERT_FALSE(holds_its_indices(input.data(), past_2_31));
  handwritten::sort_scratch scratch(past_2_31);
  for (auto const& [idea, run] : handwritten::sorts) {
    device_array<keyed> output(past_2_31);
    run({span<keyed const>(input.data(), past_2_31), output.data(), &keyed::key}, scratch, nullptr);
    EXPECT_TRUE(holds_its_indices(output.data(), past_2_31)) << idea;
  }
}

}  // namespace
}  // namespace muster::test
