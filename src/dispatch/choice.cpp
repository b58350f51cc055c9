// Starting the GPU for a few small sorts would never pay, and never starting it would cost a long run of them
// dearly. So, as in the ski rental problem, the CPU works until the time that the GPU would have saved equals
// what its start costs. No program then loses more than that start.
#include "dispatch/choice.hpp"

#include <atomic>
#include <cstdint>

#include "core/parallel.hpp"
#include "core/process.hpp"
#include "gpu/backend.hpp"

namespace muster {
namespace {

using gpu_backend::readiness;

std::atomic<std::uint64_t> forgone_nanoseconds{0};

std::uint64_t start_nanoseconds(readiness state) {
  if (state == readiness::ready) return 0;
  return state == readiness::no_context ? 350'000'000 : 50'000'000;
}

/// What the GPU would save, in nanoseconds. Zero if the work is for the CPU in any case.
std::uint64_t saving_of(operation what, std::size_t count, std::size_t record_size) {
  constexpr std::size_t stack_for_cuda = std::size_t{96} << 10U;  // its driver takes 44 KB to start
  constexpr std::size_t nanoseconds_on_one_thread = 24;           // for each record
  std::size_t const threads = core::usable_threads();
  if (!pays_for_transfer(what, count, record_size, threads) || core::free_stack_bytes() < stack_for_cuda)
    return 0;
  return std::min(count / threads, std::size_t{1} << 40U) * nanoseconds_on_one_thread;
}

}  // namespace

bool chooses_gpu(operation what, std::size_t count, std::size_t record_size) {
  std::uint64_t const saving = saving_of(what, count, record_size);
  return saving > 0 && forgone_nanoseconds + saving >= start_nanoseconds(gpu_backend::current_readiness()) &&
         gpu_backend::available();
}

bool commits_to_gpu(operation what, std::size_t count, std::size_t record_size) {
  std::uint64_t const saving = saving_of(what, count, record_size);
  if (saving == 0) return false;
  if (std::uint64_t const cost = start_nanoseconds(gpu_backend::current_readiness()); cost > 0) {
    if (forgone_nanoseconds.fetch_add(saving) + saving < cost) return false;
    forgone_nanoseconds = 0;  // so a start that fails is tried again only after as much more work
  }
  return gpu_backend::available();
}

}  // namespace muster
