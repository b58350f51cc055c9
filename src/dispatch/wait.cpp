#include <muster/wait.hpp>

#include "gpu/backend.hpp"

namespace muster::detail {

void wait(call const& call) {
  gpu_backend::trace_range const trace(call.name);
  gpu_backend::wait(call, true);
}

}  // namespace muster::detail
