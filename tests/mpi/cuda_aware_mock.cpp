// Makes any MPI take device memory, through its profiling interface, and checks that it is handed some only
// if the user says so.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>
#include <list>
#include <string_view>
#include <vector>

#include "support/gpu.hpp"

namespace {

bool is_asked_for() {
  char const* const setting = std::getenv("MUSTER_MPI_CUDA_AWARE");
  return setting != nullptr && std::string_view(setting) == "1";
}

bool is_on_device(void const* address) {
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
         attributes.type == cudaMemoryTypeDevice;
}

struct stand_in {
  std::vector<char> bytes;
  void* destination;
};

std::list<stand_in> under_way;
int device_messages = 0;

char* stand_in_for(void* destination, int count) {
  ++device_messages;
  return under_way.emplace_back(stand_in{std::vector<char>(static_cast<std::size_t>(count)), destination})
      .bytes.data();
}

class mock_was_used : public testing::Environment {
  void TearDown() override { EXPECT_EQ(device_messages > 0, is_asked_for() && muster::gpu_available()); }
};

testing::Environment const* const check = testing::AddGlobalTestEnvironment(new mock_was_used);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
// Open MPI 4 says yes if it was built with support, whether or not that works.
extern "C" int MPIX_Query_cuda_support() {
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
  return 1;
#else
  return 0;
#endif
}

int MPI_Isend(void const* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm communicator,
              MPI_Request* request) {
  if (is_on_device(data)) {
    char* const copy = stand_in_for(nullptr, count);
    muster::test::copy_bytes(copy, data, static_cast<std::size_t>(count));
    data = copy;
  }
  return PMPI_Isend(data, count, type, to, tag, communicator, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm communicator,
              MPI_Request* request) {
  return PMPI_Irecv(is_on_device(data) ? stand_in_for(data, count) : data, count, type, from, tag,
                    communicator, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  int const code = PMPI_Waitall(count, requests, statuses);
  for (stand_in const& each : under_way) {
    if (each.destination != nullptr)
      muster::test::copy_bytes(each.destination, each.bytes.data(), each.bytes.size());
  }
  under_way.clear();
  return code;
}
// NOLINTEND(readability-identifier-naming)
