// What must be in place before host data can use the GPU at no cost to the application.
#include <muster/errors.hpp>

#include "gpu/backend.hpp"
#include "gpu/runtime/context.hpp"
#include "gpu/runtime/driver.hpp"
#include "gpu/runtime/stream.hpp"

namespace muster::gpu_backend {

readiness current_readiness() {
  if (!has_context()) return readiness::no_context;
  if (!has_been_used()) return readiness::kernels_not_loaded;
  try {
    relaxed_capture const relaxed;
    return context::current().modules().is_done() ? readiness::ready : readiness::kernels_not_loaded;
  } catch (cuda_error const&) {
    return readiness::no_context;
  }
}

void get_ready() {
  relaxed_capture const relaxed;
  context& current = context::current();
  current.modules().load();
  if (current.streams().is_stalled()) throw gpu_busy();
}

}  // namespace muster::gpu_backend
