// Whether there is a GPU, and what is on it.
#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <string>

#include "core/misuse.hpp"
#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {
namespace {

struct probe_result {
  cudaError_t status;
  bool absent;  // no GPU or no driver, as opposed to one that does not work
};

probe_result const& probe() {
  static probe_result const result = [] {
    int devices = 0;
    int driver_version = 0;
    cudaError_t const status = cudaGetDeviceCount(&devices);
    bool const no_driver = cudaDriverGetVersion(&driver_version) == cudaSuccess && driver_version == 0 &&
                           status == cudaErrorInsufficientDriver;
    return probe_result{status, no_driver || status == cudaErrorNoDevice || status == cudaErrorStubLibrary};
  }();
  return result;
}

/// Until something in the process has started CUDA there is no device memory, and asking the runtime would
/// start it, which takes a good part of a second. So this asks the driver, and only if it is loaded.
bool has_started() {
  static std::atomic<bool> started{false};
  static std::atomic<PFN_cuDeviceGetCount_v2000> count_devices{nullptr};
  static std::atomic<unsigned long long> loads_seen{0};
  if (started) return true;
  unsigned long long loads = 0;
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t /*size*/,
                     void* out) { return *static_cast<unsigned long long*>(out) = info->dlpi_adds, 1; },
                  &loads);
  if (loads != loads_seen) {
    if (void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
      count_devices = reinterpret_cast<PFN_cuDeviceGetCount_v2000>(dlsym(driver, "cuDeviceGetCount"));
    loads_seen = loads;
  }
  int devices = 0;
  if (count_devices != nullptr && count_devices.load()(&devices) != CUDA_ERROR_NOT_INITIALIZED)
    started = true;
  return started;
}

int current_device() {
  int device = 0;
  MUSTER_CUDA_CALL(cudaGetDevice, &device);
  return device;
}

}  // namespace

void require() {
  if (probe().absent)
    throw cuda_error(probe().status, "looking for a GPU", "there is no CUDA device or driver");
  check(probe().status, "cudaGetDeviceCount");
}

bool available() {
  if (probe().absent) return false;
  require();
  return true;
}

std::string name() {
  cudaDeviceProp properties{};
  MUSTER_CUDA_CALL(cudaGetDeviceProperties, &properties, current_device());
  return properties.name;
}

memory_kind locate(detail::call const& call, void const* address, char const* role) {
  if (!has_started() || probe().absent) return memory_kind::pageable;
  cudaPointerAttributes attributes{};
  cudaError_t const status = cudaPointerGetAttributes(&attributes, address);
  // A caller who asks for the CPU is not held up by a broken GPU.
  if (status != cudaSuccess && call.where.settings().target == detail::processor::cpu_only)
    return memory_kind::pageable;
  check(status, "cudaPointerGetAttributes");

  if (attributes.type == cudaMemoryTypeUnregistered) return memory_kind::pageable;
  if (attributes.type == cudaMemoryTypeHost) return memory_kind::pinned;
  if (attributes.type == cudaMemoryTypeDevice)
    core::require_same_gpu(call, role, attributes.device, current_device());
  return memory_kind::device;
}

}  // namespace muster::gpu_backend
