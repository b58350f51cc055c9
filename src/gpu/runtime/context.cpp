#include "gpu/runtime/context.hpp"

#include <cudaTypedefs.h>

#include <limits>
#include <map>

#include "gpu/runtime/check.hpp"

namespace muster::gpu_backend {
namespace {

struct registry {
  std::mutex guard;
  std::map<unsigned long long, context> contexts;  // by id, which CUDA never reuses
  std::map<int, cudaMemPool_t> pools;              // by device, since a pool outlives contexts
};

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

device_limits limits_of(int device) {
  auto const attribute = [device](cudaDeviceAttr which) {
    int value = 0;
    MUSTER_CUDA_CALL(cudaDeviceGetAttribute, &value, which, device);
    return value;
  };
  return {device, attribute(cudaDevAttrMultiProcessorCount),
          attribute(cudaDevAttrMaxThreadsPerMultiProcessor)};
}

}  // namespace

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
  return *last;
}

context::context(int device, cudaMemPool_t pool) : limits_(limits_of(device)), pool_(pool) {}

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

void context::return_page(void* page) noexcept {
  std::scoped_lock const lock(guard_);
  free_pages_.push_back(page);
}

}  // namespace muster::gpu_backend
