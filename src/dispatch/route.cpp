#include "dispatch/route.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include <muster/errors.hpp>

#include "core/host_buffer.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "dispatch/choice.hpp"
#include "gpu/backend.hpp"

namespace muster {
namespace {

bool are_on_host(core::key_list const& keys) {
  return std::none_of(keys.begin(), keys.end(),
                      [](core::bound_key const& key) { return key.source.on_device || key.is_function(); });
}

/// The GPU sorts pieces, as few as fit, and the CPU merges them. False, with nothing changed, if none fits.
bool sort_in_pieces(detail::call const& call, core::array const& input, core::array const& output,
                    core::key_list const& keys) {
  constexpr std::size_t most_pieces = 256;
  core::host_buffer<std::byte> const spare(input.bytes());
  core::array const sorted{spare.data(), input.count, input.element_size};
  for (std::size_t pieces = 2; pieces <= std::min(most_pieces, input.count);
       pieces += core::divide_up(pieces, 5)) {
    std::size_t const piece = core::divide_up(input.count, pieces);
    try {
      gpu_backend::sort_pieces(call, input, piece, sorted, keys);
    } catch (out_of_memory const&) {
      continue;
    }
    cpu_backend::merge_pieces(sorted, piece, output, keys);
    return true;
  }
  return false;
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
  if (!sort_in_pieces(call, tags, tags, members)) return false;
  use([=](std::size_t position) { return core::load_aligned<std::uint64_t>(tags.data + position * size); });
  return true;
}

/// A sort that finds no room has changed nothing, so it can be tried again in pieces.
template <class Whole, class InPieces>
void whole_or_in_pieces(bool all_on_host, Whole whole, InPieces in_pieces) {
  try {
    whole();
  } catch (out_of_memory const&) {
    if (!all_on_host || !in_pieces()) throw;
  }
}

template <class IndexAt>
void reorder(core::array const& input, core::array const& output, IndexAt index_at) {
  core::host_buffer<std::byte> const spare(input.data == output.data ? input.bytes() : 0);
  cpu_backend::reorder(input, index_at, output.data, spare.data());
}

void argsort_on_gpu(detail::call const& call, core::array const& order, core::key_list const& keys) {
  auto const write = [&](auto index_at) { cpu_backend::write_indices(order, index_at); };
  whole_or_in_pieces(
      !order.on_device && are_on_host(keys), [&] { gpu_backend::argsort(call, order, keys); },
      [&] { return sort_tags(call, keys, write); });
}

/// Copies member keys of host records to arrays of their own, and sends only those.
void argsort_by_sent_keys(detail::call const& call, core::array const& order, core::key_list keys) {
  if (order.on_device) gpu_backend::wait(call);  // otherwise the dispatcher has waited
  std::vector<core::host_buffer<std::byte>> copies;
  for (core::bound_key& key : keys) {
    if (key.is_computed()) continue;
    std::size_t const size = core::size_of(key.key);
    std::byte* const values = copies.emplace_back(order.count * size).data();
    cpu_backend::gather(
        cpu_backend::member_column(key), size, [](std::size_t i) { return i; }, order.count, values, size);
    key = core::as_member(key, {values, order.count, size}, 0);
  }
  argsort_on_gpu(call, order, keys);
}

/// Measuring leaves it out, as it reads the records, and can only lower the need.
bool sends_keys(detail::call const& call, core::key_list const& keys, core::array const& records,
                bool moves_records) {
  std::size_t key_bytes = 0;
  for (core::bound_key const& key : keys) key_bytes += core::size_of(key.key);
  return !core::is_measuring(call.where.settings()) && are_on_host(keys) &&
         sends_only_keys(records.count, records.element_size, key_bytes, moves_records);
}

}  // namespace

void argsort_through_gpu(detail::call const& call, core::array const& order, core::key_list const& keys) {
  sends_keys(call, keys, keys.front().source, false) ? argsort_by_sent_keys(call, order, keys)
                                                     : argsort_on_gpu(call, order, keys);
}

void sort_through_gpu(detail::call const& call, core::array const& input, core::array const& output,
                      core::key_list const& keys) {
  if (!output.on_device && sends_keys(call, keys, input, true)) {
    return core::with_word(input.count >> 32U != 0, [&](auto index) {
      core::host_buffer<decltype(index)> const order(input.count);
      argsort_by_sent_keys(call, {reinterpret_cast<std::byte*>(order.data()), input.count, sizeof index},
                           keys);
      reorder(input, output, [indices = order.data()](std::size_t i) { return std::size_t{indices[i]}; });
    });
  }
  auto const in_pieces = [&] {
    if (core::are_members(keys)) return sort_in_pieces(call, input, output, keys);
    return sort_tags(call, keys, [&](auto index_at) { reorder(input, output, index_at); });
  };
  whole_or_in_pieces(
      !output.on_device && are_on_host(keys), [&] { gpu_backend::sort(call, input, output, keys); },
      in_pieces);
}

}  // namespace muster
