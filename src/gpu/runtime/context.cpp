#include "gpu/runtime/context.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/driver.hpp"

namespace muster::gpu_backend {
namespace {

struct registry {
  std::mutex guard;
  std::map<unsigned long long, context> contexts;  // by id, which CUDA never reuses
  std::map<int, scratch_pool> pools;               // by device, since a pool outlives contexts
};

std::atomic<bool> any_context{false};
std::atomic<tuner> current_tuner{tuning_for};

registry& known() {
  static auto* const instance = new registry;
  return *instance;
}

unsigned long long current_context_id() {
  driver_functions const* const driver = loaded_driver();
  if (driver == nullptr)
    throw cuda_error(cudaErrorInsufficientDriver, "dlopen", "libcuda.so.1 is not loaded");
  auto const get_id = driver->get_context_id;  // the runtime has no call for this
  unsigned long long id = 0;
  if (get_id(nullptr, &id) == CUDA_SUCCESS) return id;
  MUSTER_CUDA_CALL(cudaFree, nullptr);  // gives this thread a context
  check(static_cast<cudaError_t>(get_id(nullptr, &id)), "cuCtxGetId");
  return id;
}

int attribute_of(int device, cudaDeviceAttr which) {
  int value = 0;
  MUSTER_CUDA_CALL(cudaDeviceGetAttribute, &value, which, device);
  return value;
}

device_properties properties_of(int device) {
  auto const attribute = [device](cudaDeviceAttr which) { return attribute_of(device, which); };
  return {10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor),
          static_cast<unsigned>(attribute(cudaDevAttrMultiProcessorCount)),
          static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
          static_cast<std::size_t>(attribute(cudaDevAttrL2CacheSize))};
}

}  // namespace

void use_tuner(tuner replacement) { current_tuner = replacement; }

bool has_been_used() { return any_context && has_context(); }

context& context::current() {
  thread_local unsigned long long last_id = 0;
  thread_local context* last = nullptr;
  unsigned long long const id = current_context_id();
  if (last != nullptr && id == last_id) return *last;

  int device = 0;
  MUSTER_CUDA_CALL(cudaGetDevice, &device);
  registry& all = known();
  std::scoped_lock const lock(all.guard);
  scratch_pool& pool = all.pools.try_emplace(device, device).first->second;
  last = &all.contexts.try_emplace(id, device, pool).first->second;
  last_id = id;
  any_context = true;
  return *last;
}

context::context(int device, scratch_pool& pool)
    : device_(device),
      has_concurrent_managed_access_(attribute_of(device, cudaDevAttrConcurrentManagedAccess) != 0),
      tuned_(current_tuner.load()(properties_of(device))),
      pool_(pool) {}

void context::load_kernel(void const* kernel) {
  std::scoped_lock const lock(guard_);
  if (std::find(loaded_kernels_.begin(), loaded_kernels_.end(), kernel) != loaded_kernels_.end()) return;
  cudaFuncAttributes attributes{};
  check_allocation(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes", 0,
                   "device memory, for a kernel's code");
  MUSTER_CUDA_CALL(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                   static_cast<int>(tuned_.shared_bytes - attributes.sharedSizeBytes));
  compiled_for_ = attributes.ptxVersion;
  loaded_kernels_.push_back(kernel);
}

void* context::borrow_page() {
  std::scoped_lock const lock(guard_);
  if (free_pages_.empty()) {
    constexpr std::size_t batch = 16;
    free_pages_.reserve(page_count_ + batch);  // so that returning a page cannot throw
    void* pages = nullptr;
    check_allocation(cudaHostAlloc(&pages, batch * page_size, cudaHostAllocMapped), "cudaHostAlloc",
                     batch * page_size, "pinned host memory");
    for (std::size_t i = 0; i < batch; ++i)
      free_pages_.push_back(static_cast<std::byte*>(pages) + i * page_size);
    page_count_ += batch;
  }
  void* const page = free_pages_.back();
  free_pages_.pop_back();
  return page;
}

void* context::stream_memory(cudaStream_t stream, unsigned long long id) {
  constexpr std::size_t most_streams = 128;
  std::scoped_lock const lock(guard_);
  auto const place =
      static_cast<std::size_t>(std::find(stream_ids_.begin(), stream_ids_.end(), id) - stream_ids_.begin());
  if (place == most_streams) return nullptr;
  if (stream_memories_ == nullptr) {
    constexpr std::size_t bytes = most_streams * stream_memory_size;
    check_allocation(cudaMalloc(reinterpret_cast<void**>(&stream_memories_), bytes), "cudaMalloc", bytes,
                     "device memory");
  }
  std::byte* const memory = stream_memories_ + place * stream_memory_size;
  if (place == stream_ids_.size()) {
    MUSTER_CUDA_CALL(cudaMemsetAsync, memory, 0, stream_memory_size, stream);
    stream_ids_.push_back(id);
  }
  return memory;
}

void context::return_page(void* page) noexcept {
  std::scoped_lock const lock(guard_);
  free_pages_.push_back(page);
}

}  // namespace muster::gpu_backend
