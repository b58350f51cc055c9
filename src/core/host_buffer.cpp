#include "core/host_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <utility>

#include <muster/errors.hpp>

#include "core/portable.hpp"
#include "core/process.hpp"

namespace muster::core {
namespace {

constexpr std::size_t large_page = std::size_t{2} << 20U;
constexpr std::size_t smallest_kept = large_page;

std::array<host_block, 3> kept{};  // smallest first, and under the process's mutex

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
  if (bytes < smallest_kept) return {allocate_host(bytes, alignof(std::max_align_t)), bytes, bytes};
  {
    std::scoped_lock const lock(process_mutex());
    auto* const fitting =
        std::ranges::find_if(kept, [&](host_block const& block) { return block.bytes >= bytes; });
    if (fitting != kept.end()) {
      std::rotate(kept.begin(), fitting, fitting + 1);
      kept.front().used_bytes = bytes;
      return std::exchange(kept.front(), {});
    }
  }
  trim_host_blocks();  // they are too small, and may be in the way
  host_block const fresh{allocate_host(bytes, large_page), round_up(bytes, large_page), bytes};
  static_cast<void>(madvise(fresh.memory, fresh.bytes, MADV_HUGEPAGE));
  return fresh;
}

void return_host_block(host_block block) noexcept {
  if (block.bytes >= smallest_kept) {
    // The system walks every page that it is told of, and a small call may have had a huge block.
    static_cast<void>(madvise(block.memory, round_up(block.used_bytes, large_page), MADV_FREE));
    std::scoped_lock const lock(process_mutex());
    if (block.bytes > kept.front().bytes) std::swap(block, kept.front());
    std::ranges::sort(kept, [](host_block const& a, host_block const& b) { return a.bytes < b.bytes; });
  }
  std::free(block.memory);
}

void trim_host_blocks() noexcept {
  std::unique_lock lock(process_mutex());
  auto const blocks = std::exchange(kept, {});
  lock.unlock();
  for (host_block const& block : blocks) std::free(block.memory);
}

}  // namespace muster::core
