#include "gpu/runtime/context.hpp"

#include <cudaTypedefs.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>
#include <map>

#include "gpu/backend.hpp"
#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {
namespace {

struct registry {
  std::mutex guard;
  std::map<unsigned long long, context> contexts;  // by id, which CUDA never reuses
  std::map<int, cudaMemPool_t> pools;              // by device, since a pool outlives contexts
};

std::atomic<bool> any_context{false};

registry& known() {
  static auto* const instance = new registry;
  return *instance;
}

unsigned long long current_context_id() {
  // The runtime has no call for this, and linking the driver would keep the library from loading without one.
  static auto const get_id = [] {
    void* function = nullptr;
    MUSTER_CUDA_CALL(cudaGetDriverEntryPointByVersion, "cuCtxGetId", &function, 12000, cudaEnableDefault,
                     nullptr);
    return reinterpret_cast<PFN_cuCtxGetId_v12000>(function);
  }();
  unsigned long long id = 0;
  if (get_id(nullptr, &id) == CUDA_SUCCESS) return id;
  MUSTER_CUDA_CALL(cudaFree, nullptr);  // gives this thread a context
  check(static_cast<cudaError_t>(get_id(nullptr, &id)), "cuCtxGetId");
  return id;
}

cudaMemPool_t make_pool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  MUSTER_CUDA_CALL(cudaMemPoolCreate, &pool, &properties);
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  MUSTER_CUDA_CALL(cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep);
  // By default a pool may make one stream wait for another, in order to reuse its memory.
  int may_link_streams = 0;
  MUSTER_CUDA_CALL(cudaMemPoolSetAttribute, pool, cudaMemPoolReuseAllowInternalDependencies,
                   &may_link_streams);
  return pool;
}

/// A limit that tests lower through the environment, to run what a smaller GPU or an unlucky sample would.
unsigned test_limit(char const* name, unsigned least, unsigned most) {
  char const* const setting = std::getenv(name);
  return setting == nullptr ? most
                            : static_cast<unsigned>(
                                  std::clamp<unsigned long>(std::strtoul(setting, nullptr, 10), least, most));
}

device_limits limits_of(int device) {
  auto const attribute = [device](cudaDeviceAttr which) {
    int value = 0;
    MUSTER_CUDA_CALL(cudaDeviceGetAttribute, &value, which, device);
    return value;
  };
  auto const shared_bytes = static_cast<unsigned>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  return {device, attribute(cudaDevAttrMultiProcessorCount),
          test_limit("MUSTER_TEST_SHARED_BYTES", 64U << 10U, shared_bytes),
          test_limit("MUSTER_TEST_BUCKET_CAPACITY", 512, 1U << 20U) / 16 * 16,
          test_limit("MUSTER_TEST_SAFETY", 0, 21)};
}

}  // namespace

bool has_been_used() { return any_context; }

context& context::current() {
  thread_local unsigned long long last_id = 0;
  thread_local context* last = nullptr;
  unsigned long long const id = current_context_id();
  if (last != nullptr && id == last_id) return *last;

  int device = 0;
  MUSTER_CUDA_CALL(cudaGetDevice, &device);
  registry& all = known();
  std::scoped_lock const lock(all.guard);
  if (all.pools.count(device) == 0) all.pools.emplace(device, make_pool(device));
  last = &all.contexts.try_emplace(id, device, all.pools.at(device)).first->second;
  last_id = id;
  any_context = true;
  return *last;
}

context::context(int device, cudaMemPool_t pool) : limits_(limits_of(device)), pool_(pool) {}

void context::load_kernel(void const* kernel) {
  std::scoped_lock const lock(guard_);
  if (std::find(loaded_kernels_.begin(), loaded_kernels_.end(), kernel) != loaded_kernels_.end()) return;
  cudaFuncAttributes attributes{};
  check_allocation(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes", 0,
                   "device memory, for a kernel's code");
  MUSTER_CUDA_CALL(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                   static_cast<int>(limits_.shared_bytes - attributes.sharedSizeBytes));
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

void* context::stream_memory(cudaStream_t stream) {
  constexpr std::size_t most_streams = 128;
  unsigned long long id = 0;
  MUSTER_CUDA_CALL(cudaStreamGetId, stream, &id);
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
