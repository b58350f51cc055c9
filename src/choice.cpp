#include "choice.hpp"

#include "core/parallel.hpp"
#include "gpu/backend.hpp"

namespace muster {

bool chooses_gpu(operation what, std::size_t count, std::size_t record_size) {
  // In this order, so that a small call does not start CUDA.
  return pays_for_transfer(what, count, record_size, core::usable_threads()) && gpu_backend::available();
}

}  // namespace muster
