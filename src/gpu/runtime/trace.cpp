#include <nvtx3/nvToolsExt.h>

#include <atomic>

#include "core/process.hpp"
#include "gpu/backend.hpp"

namespace muster::gpu_backend {
namespace {

nvtxDomainHandle_t domain() {
  // The guard of a static's initialiser would stay locked in a child that is forked meanwhile.
  static std::atomic<bool> is_made{false};
  static nvtxDomainHandle_t handle = nullptr;
  if (!is_made) {
    std::scoped_lock const lock(core::process_mutex());
    if (!is_made) handle = nvtxDomainCreateA("muster");
    is_made = true;
  }
  return handle;
}

}  // namespace

trace_range::trace_range(char const* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
}

trace_range::~trace_range() { nvtxDomainRangePop(domain()); }

}  // namespace muster::gpu_backend
