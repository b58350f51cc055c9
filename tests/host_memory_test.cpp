// Host memory that CUDA knows in part, or that the host cannot read.
#include <cuda_runtime_api.h>

#include <cstdint>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "support/driver.hpp"
#include "support/each_way.hpp"
#include "support/host_sorts.hpp"
#include "support/slow_kernels.hpp"

namespace muster::test {
namespace {

using gpu_host_memory = gpu_test;

TEST_F(gpu_host_memory, any_part_of_a_range_may_be_registered) {
  using quarters = std::vector<std::pair<std::size_t, std::size_t>>;
  for (std::size_t const count : {1 << 14, 1 << 21}) {
    for (quarters const& parts : {quarters{{0, 2}}, {{2, 4}}, {{1, 2}}, {{0, 2}, {2, 4}}, {{0, 1}, {3, 4}}}) {
      std::vector<int> values(count);
      for (auto const& [begin, end] : parts)
        check(cudaHostRegister(&values[begin * count / 4], (end - begin) * count, cudaHostRegisterDefault));
      EXPECT_TRUE(sorts_shuffle(gpu, values.data(), count));
      EXPECT_TRUE(sorts_shuffle(automatic, values.data(), count));
      EXPECT_EQ(sum(gpu, values), count * (count - 1) / 2);
      EXPECT_EQ(device_array(values).to_vector(), values);
      for (auto const& part : parts) check(cudaHostUnregister(&values[part.first * count / 4]));
    }
  }
}

TEST_F(gpu_host_memory, a_range_whose_end_is_registered_waits_for_its_kernel) {
  std::vector<int> values(8192);
  check(cudaHostRegister(&values[4096], 4096 * sizeof(int), cudaHostRegisterMapped));
  int* mapped = nullptr;
  check(cudaHostGetDevicePointer(reinterpret_cast<void**>(&mapped), &values[4096], 0));
  fill_soon(nullptr, mapped, 4, 5);
  EXPECT_EQ(sum(values), 20);
  check(cudaHostUnregister(&values[4096]));
}

TEST_F(gpu_host_memory, memory_that_is_mapped_only_for_the_gpu_counts_as_device_memory) {
  constexpr std::size_t bytes = std::size_t{2} << 20U;
  check(cudaFree(nullptr));
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
  CUmemAccessDesc const access{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr address = 0;
  ASSERT_EQ(MUSTER_DRIVER(cuMemCreate)(&handle, bytes, &properties, 0), CUDA_SUCCESS);
  ASSERT_EQ(MUSTER_DRIVER(cuMemAddressReserve)(&address, bytes, 0, 0, 0), CUDA_SUCCESS);
  ASSERT_EQ(MUSTER_DRIVER(cuMemMap)(address, bytes, 0, handle, 0), CUDA_SUCCESS);
  ASSERT_EQ(MUSTER_DRIVER(cuMemSetAccess)(address, bytes, &access, 1), CUDA_SUCCESS);

  span const values(reinterpret_cast<int*>(address), 3);
  copy_bytes(values.data(), std::vector{3, 1, 2}.data(), 3 * sizeof(int));
  sort(values);
  EXPECT_EQ(sum(values), 6);
  EXPECT_EQ(device_array(values).to_vector(), (std::vector{1, 2, 3}));
  EXPECT_TRUE(refuses([&] { sort(cpu, values); }, "device memory"));

  EXPECT_EQ(MUSTER_DRIVER(cuMemUnmap)(address, bytes), CUDA_SUCCESS);
  EXPECT_EQ(MUSTER_DRIVER(cuMemAddressFree)(address, bytes), CUDA_SUCCESS);
  EXPECT_EQ(MUSTER_DRIVER(cuMemRelease)(handle), CUDA_SUCCESS);
}

}  // namespace
}  // namespace muster::test
