#include "oversized.hpp"

#include <algorithm>
#include <cstdint>

#include "core/host_buffer.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "gpu/backend.hpp"

namespace muster {
namespace {

bool are_on_host(core::key_list const& keys) {
  return std::none_of(keys.begin(), keys.end(),
                      [](core::bound_key const& key) { return key.source.on_device || key.is_function(); });
}

/// Only records that hold their own keys sort in pieces. So this makes such records of an index and its keys,
/// sorts them, and calls `use(index_at)`.
template <class Use>
bool sort_tags(detail::call const& call, core::key_list const& keys, Use use) {
  std::size_t const count = keys.front().source.count;
  std::size_t size = sizeof(std::uint64_t);
  for (core::bound_key const& key : keys) size += core::round_up(core::size_of(key.key), 8);
  core::host_buffer<std::byte> const memory(count * size);
  core::array const tags{memory.data(), count, size};
  core::parallel_for(count, [&](std::size_t begin, std::size_t end) {
    for (std::uint64_t i = begin; i < end; ++i) core::store_aligned(tags.data + i * size, i);
  });
  core::key_list members;
  std::size_t offset = sizeof(std::uint64_t);
  for (core::bound_key const& key : keys) {
    cpu_backend::gather(
        cpu_backend::member_column(key), core::size_of(key.key), [](std::size_t i) { return i; }, count,
        tags.data + offset, size);
    members.push_back(core::as_member(key, tags, offset));
    offset += core::round_up(core::size_of(key.key), 8);
  }
  if (!gpu_backend::sort_in_pieces(call, tags, tags, members)) return false;
  use([=](std::size_t position) { return core::load_aligned<std::uint64_t>(tags.data + position * size); });
  return true;
}

}  // namespace

bool sort_oversized(detail::call const& call, core::array const& input, core::array const& output,
                    core::key_list const& keys) {
  if (output.on_device || !are_on_host(keys)) return false;
  if (core::are_members(keys)) return gpu_backend::sort_in_pieces(call, input, output, keys);
  return sort_tags(call, keys, [&](auto index_at) {
    core::host_buffer<std::byte> const spare(input.data == output.data ? input.bytes() : 0);
    cpu_backend::reorder(input, index_at, output.data, spare.data());
  });
}

bool argsort_oversized(detail::call const& call, core::array const& order, core::key_list const& keys) {
  if (order.on_device || !are_on_host(keys)) return false;
  return sort_tags(call, keys, [&](auto index_at) { cpu_backend::write_indices(order, index_at); });
}

}  // namespace muster
