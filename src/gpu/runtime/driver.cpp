#include "gpu/runtime/driver.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <mutex>

#include "core/process.hpp"

namespace muster::gpu_backend {
namespace {

/// How many shared libraries the process has loaded so far. It is far quicker to ask for than `dlopen`.
unsigned long long library_loads() {
  unsigned long long loads = 0;
  std::scoped_lock const lock(core::process_mutex());  // `fork()` does not reset the loader's own lock
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t /*size*/,
                     void* out) { return *static_cast<unsigned long long*>(out) = info->dlpi_adds, 1; },
                  &loads);
  return loads;
}

driver_functions functions_of(void* library) {
  driver_functions found{};
  auto const find = [library](auto& function, char const* name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, name));
  };
  find(found.get_context, "cuCtxGetCurrent");
  find(found.set_context, "cuCtxSetCurrent");
  find(found.get_context_id, "cuCtxGetId");
  find(found.get_primary_context_state, "cuDevicePrimaryCtxGetState");
  find(found.get_pointer_attributes, "cuPointerGetAttributes");
  find(found.synchronize_stream, "cuStreamSynchronize");
  return found;
}

CUresult get_context(CUcontext& context) {
  driver_functions const* const driver = loaded_driver();
  return driver != nullptr ? driver->get_context(&context) : CUDA_ERROR_NOT_INITIALIZED;
}

}  // namespace

driver_functions const* loaded_driver() {
  static driver_functions functions;
  static std::atomic<bool> is_found{false};
  static std::atomic<unsigned long long> loads_seen{0};
  if (is_found) return &functions;
  if (unsigned long long const loads = library_loads(); loads != loads_seen) {
    if (void* const library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
      driver_functions const found = functions_of(library);
      std::scoped_lock const lock(core::process_mutex());
      if (!is_found) functions = found;
      is_found = found.get_context != nullptr;
    }
    loads_seen = loads;
  }
  return is_found ? &functions : nullptr;
}

CUcontext thread_context() {
  CUcontext context = nullptr;
  return get_context(context) == CUDA_SUCCESS ? context : nullptr;
}

bool has_context() {
  CUcontext context = nullptr;
  if (get_context(context) != CUDA_SUCCESS) return false;
  if (context != nullptr) return true;
  // A thread that has chosen no device gets the first.
  unsigned flags = 0;
  int is_active = 0;
  return loaded_driver()->get_primary_context_state(0, &flags, &is_active) == CUDA_SUCCESS && is_active != 0;
}

bool is_in_stream_callback() {
  CUcontext context = nullptr;
  return get_context(context) == CUDA_ERROR_NOT_PERMITTED;
}

std::optional<allocation> find_allocation(void const* address) {
  driver_functions const* const driver = loaded_driver();
  if (driver == nullptr) return allocation{};
  allocation found;
  std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_HOST_POINTER,
                    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, wanted.size()> answers{&found.type,
                                           &found.is_managed,
                                           &found.device,
                                           static_cast<void*>(&found.host_address),
                                           static_cast<void*>(&found.begin),
                                           &found.bytes};
  CUresult const status = driver->get_pointer_attributes(wanted.size(), wanted.data(), answers.data(),
                                                         reinterpret_cast<CUdeviceptr>(address));
  if (status == CUDA_SUCCESS) return found;
  // A child gets this status also if its parent has started CUDA.
  if (status == CUDA_ERROR_NOT_INITIALIZED && core::fork_depth() == 0) return allocation{};
  return std::nullopt;
}

}  // namespace muster::gpu_backend
