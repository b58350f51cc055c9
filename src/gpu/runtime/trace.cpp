#include <nvtx3/nvToolsExt.h>

#include "gpu/backend.hpp"

namespace muster::gpu_backend {
namespace {

nvtxDomainHandle_t domain() {
  static nvtxDomainHandle_t const handle = nvtxDomainCreateA("muster");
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
