// Whether there is a GPU that the library can use, and if not, why.
#include "gpu/runtime/device.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <optional>
#include <string>

#include "core/process.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/driver.hpp"

namespace muster::gpu_backend {
namespace {

struct obstacle {
  obstacle(cudaError_t status, char const* text) : obstacle(status, "%s", text) {}
  template <class... Values>
  obstacle(cudaError_t status, char const* format, Values... values) : code(status) {
    static_cast<void>(std::snprintf(cause.data(), cause.size(), format, values...));
  }

  cudaError_t code;
  std::array<char, 160> cause{};  // not a string, since `available` may not throw
};

constexpr int nobody = -1;
/// The `fork_depth` of the process that called the runtime first. Its locks are not safe to take in a child.
std::atomic<int> runtime_owner{nobody};
std::atomic<bool> has_no_gpu{false};
std::atomic<int> last_suitable_device{nobody};

obstacle absence() { return {cudaErrorNoDevice, "there is no CUDA device or driver"}; }

obstacle inheritance() {
  return {cudaErrorInitializationError, "CUDA cannot be used after fork() if the parent had started it"};
}

obstacle obstacle_behind(cudaError_t status) {
  int version = 0;
  bool const is_too_old =
      status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&version) == cudaSuccess;
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary || (is_too_old && version == 0)) {
    has_no_gpu = true;
    return absence();
  }
  if (is_too_old) {
    constexpr int needed = CUDART_VERSION / 1000;
    return {status,         "the NVIDIA driver supports CUDA %d.%d, but this library needs CUDA %d.0%s",
            version / 1000, version % 1000 / 10,
            needed,         needed == 13 ? ", which came with driver 580" : ""};
  }
  if (status == cudaErrorInitializationError && core::fork_depth() > 0) return inheritance();
  return {status, "CUDA does not start: %s", cudaGetErrorString(status)};
}

/// Starts the driver, but makes no context. If there is no obstacle, `device` is the current one.
std::optional<obstacle> find_obstacle(int& device) {
  if (has_no_gpu) return absence();
  // The runtime would keep a failure to start, so it is not even asked.
  if (is_in_stream_callback())
    return obstacle(cudaErrorNotPermitted, "CUDA cannot be used in a stream callback");
  if (runtime_owner == nobody) runtime_owner = core::fork_depth();
  if (runtime_owner != core::fork_depth()) return inheritance();

  if (cudaError_t const status = cudaGetDevice(&device); status != cudaSuccess)
    return obstacle_behind(status);
  if (device == last_suitable_device) return std::nullopt;
  int major = 0;
  int minor = 0;
  int has_pools = 0;
  for (auto const& [value, attribute] : {std::pair{&major, cudaDevAttrComputeCapabilityMajor},
                                         {&minor, cudaDevAttrComputeCapabilityMinor},
                                         {&has_pools, cudaDevAttrMemoryPoolsSupported}}) {
    if (cudaError_t const status = cudaDeviceGetAttribute(value, attribute, device); status != cudaSuccess)
      return obstacle_behind(status);
  }
  if (int const oldest = oldest_architecture(); 10 * major + minor < oldest) {
    return obstacle(cudaErrorNoKernelImageForDevice,
                    "the GPU has compute capability %d.%d, but this library was built for %d.%d and later",
                    major, minor, oldest / 10, oldest % 10);
  }
  if (has_pools == 0) return obstacle(cudaErrorNotSupported, "the GPU does not support CUDA's memory pools");
  last_suitable_device = device;
  return std::nullopt;
}

}  // namespace

bool available() noexcept {
  int device = 0;
  return !find_obstacle(device);
}

bool exists() noexcept { return available() || !has_no_gpu; }

int current_device() {
  int device = 0;
  if (std::optional<obstacle> const found = find_obstacle(device))
    throw cuda_error(found->code, "looking for a GPU", found->cause.data());
  return device;
}

void require() { current_device(); }

std::string name() {
  cudaDeviceProp properties{};
  MUSTER_CUDA_CALL(cudaGetDeviceProperties, &properties, current_device());
  return properties.name;
}

}  // namespace muster::gpu_backend
