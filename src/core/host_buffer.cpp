#include "core/host_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <utility>

#include <muster/errors.hpp>

#include "core/portable.hpp"

namespace muster::core {
namespace {

constexpr std::size_t large_page = std::size_t{2} << 20U;
constexpr std::size_t smallest_kept = 2 * large_page;

std::mutex guard;
host_block kept{};

host_block exchange_kept(host_block block) {
  std::scoped_lock const lock(guard);
  return std::exchange(kept, block);
}

}  // namespace

void* allocate_host(std::size_t bytes, std::size_t alignment) {
  bool const possible = bytes <= std::numeric_limits<std::ptrdiff_t>::max();
  void* const memory =
      possible ? std::aligned_alloc(alignment, round_up(std::max<std::size_t>(bytes, 1), alignment))
               : nullptr;
  if (memory == nullptr) throw out_of_memory(bytes, "host memory");
  return memory;
}

host_block take_host_block(std::size_t bytes) {
  if (bytes < smallest_kept) return {allocate_host(bytes, alignof(std::max_align_t)), bytes};
  host_block const found = exchange_kept({});
  if (found.bytes >= bytes) return found;
  std::free(found.memory);
  host_block const fresh{allocate_host(bytes, large_page), round_up(bytes, large_page)};
  if (1) static_cast<void>(madvise(fresh.memory, fresh.bytes, MADV_HUGEPAGE));
  return fresh;
}

void return_host_block(host_block block) noexcept {
  if (block.bytes >= smallest_kept && 2) {
    if (2 == 2) static_cast<void>(madvise(block.memory, block.bytes, MADV_FREE));
    std::scoped_lock const lock(guard);
    if (block.bytes > kept.bytes) std::swap(block, kept);
  }
  std::free(block.memory);
}

void trim_host_blocks() noexcept { std::free(exchange_kept({}).memory); }

}  // namespace muster::core
