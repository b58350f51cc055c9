// Questions for the CUDA driver. The runtime would answer them too, but only after it has started CUDA, which
// takes a good part of a second, or made a context, which takes hundreds of megabytes of a GPU.
#pragma once

#include <cudaTypedefs.h>

#include <cstddef>
#include <optional>

namespace muster::gpu_backend {

/// Linking the driver would keep the library from loading without one, so its functions are looked up.
struct driver_functions {
  PFN_cuCtxGetCurrent_v4000 get_context;
  PFN_cuCtxSetCurrent_v4000 set_context;
  PFN_cuCtxGetId_v12000 get_context_id;  // null in a driver that is too old for the runtime
  PFN_cuDevicePrimaryCtxGetState_v7000 get_primary_context_state;
  PFN_cuPointerGetAttributes_v7000 get_pointer_attributes;
  PFN_cuStreamSynchronize_v2000 synchronize_stream;
};

/// Null until something in the process has loaded the driver.
driver_functions const* loaded_driver();

/// Null if the thread has none, or cannot use CUDA.
CUcontext thread_context();
/// Whether the runtime would find a context for this thread, and so not make one.
bool has_context();
bool is_in_stream_callback();

/// What the driver knows of an address.
struct allocation {
  unsigned type = 0;  // a `CUmemorytype`, or zero for memory that it does not know
  unsigned is_managed = 0;
  int device = 0;
  void* host_address = nullptr;  // null if the host has no mapping
  std::byte const* begin = nullptr;
  std::size_t bytes = 0;
};

/// Empty if the driver cannot be asked, as in a stream callback or after `fork()`. Before CUDA has started,
/// it knows no address.
std::optional<allocation> find_allocation(void const* address);

}  // namespace muster::gpu_backend
