// Sums, extremes and top-k across ranks. Each rank finds its own answer, and the library's own call picks
// among those.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/fixed_point.hpp"
#include "core/formats.hpp"
#include "dispatch/for_components.hpp"
#include "mpi/buffer.hpp"
#include "mpi/rank_set.hpp"

namespace muster::detail {

using mpi_backend::buffer;
using mpi_backend::channel;
using mpi_backend::rank_set;

void sum_across(rank_request const& request, void* total) {
  // Digits have room to spare, so sums merge word by word. The ranks that have each bit of their signature
  // set are counted too, and those that have failed, which leaves one collective in all when nothing is
  // wrong.
  struct {
    core::any_sum words;
    std::array<std::uint64_t, 32> with_bit;
    std::uint64_t succeeded;
  } message{};
  rank_set ranks(request);
  ranks.attempt([&] {
    add_range(ranks.local(), request.input, request.keys.front(), message.words.data());
    message.succeeded = 1;
  });
  for (std::size_t bit = 0; bit < message.with_bit.size(); ++bit)
    message.with_bit.at(bit) = ranks.signature() >> bit & 1U;
  ranks.add_up(reinterpret_cast<std::uint64_t*>(&message), sizeof message / sizeof(std::uint64_t));
  auto const is_split = [&](std::uint64_t count) { return count % ranks.size() != 0; };
  if (message.succeeded != ranks.size() || std::ranges::any_of(message.with_bit, is_split)) ranks.agree();
  round_sum(request.keys.front().type, message.words.data(), total);
}

std::size_t extreme_across(rank_request const& request, extreme which, void* value) {
  using header = result<std::uint64_t>;
  constexpr std::size_t value_offset = offsetof(header, value);
  rank_set ranks(request);
  std::size_t value_size = 0;
  std::size_t size = 0;
  buffer results;  // one for each rank, and the overall one
  auto const search = [&](call const& how, range const& input, key const& by, std::size_t place) {
    find_extremes(how, input, {&by, 1}, which, report::key, {{results.at(place), 1, size}, value_offset});
  };
  ranks.attempt([&] {
    value_size = core::size_of(request.keys.front());
    size = value_offset + core::round_up(value_size, 8);
    results = buffer(ranks.size() + 1, size, false);
    search(ranks.local(), request.input, request.keys.front(), ranks.rank());
  });
  ranks.agree();
  mpi_backend::check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, results.at(0), static_cast<int>(size),
                                   MPI_BYTE, ranks.communicator()),
                     "MPI_Allgather");

  std::size_t before = 0;
  std::size_t kept = 0;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    auto const found = core::load_unaligned<header>(results.at(rank));
    if (found.count == 0) continue;
    std::memmove(results.at(kept), results.at(rank), size);
    core::store_aligned(results.at(kept++), before + found.index);
    before += found.count;
  }
  if (kept == 0) return no_index;
  key member = request.keys.front();
  member.function = {};
  member.offset = value_offset;
  search({request.local.name, cpu}, results.first(kept), member, ranks.size());
  std::byte const* const winner = results.at(core::load_unaligned<header>(results.at(ranks.size())).index);
  std::memcpy(value, winner + value_offset, value_size);
  return core::load_unaligned<header>(winner).index;
}

/// Neighbours merge their lists up a binary tree, which keeps ties in rank order, and the root's list comes
/// back down it.
std::size_t top_across(rank_request const& request, range const& best) {
  rank_set ranks(request);
  std::size_t const size = best.record_size();
  std::vector<key> keys;
  std::vector<std::uint64_t> counts;
  std::vector<MPI_Request> requests;
  buffer pair;  // this rank's list, then its neighbour's
  buffer merged;
  buffer staged;  // the pair, where a key function must be evaluated on the GPU
  bool stages = false;
  std::size_t kept = 0;
  auto const keep_best_of = [&](range const& input) {
    kept = select(ranks.local(), input, nullptr, merged.first(best.size()), 0, {keys.data(), keys.size()});
    std::memcpy(pair.at(0), merged.at(0), kept * size);
  };
  ranks.attempt([&] {
    keys = request.keys;
    for (key& each : keys) each.descending = !each.descending;
    bool const best_on_device = is_on_device(ranks.local(), best);
    stages = (request.input.size() > 0 ? is_on_device(ranks.local(), request.input) : best_on_device) &&
             std::ranges::any_of(keys, [](key const& each) { return each.function.on_device != nullptr; });
    counts.resize(ranks.size());
    requests.reserve(channel::most_requests(1, best.size() * size));
    pair = buffer(2 * best.size(), size, false);
    merged = buffer(best.size(), size, false);
    if (stages) staged = buffer(2 * best.size(), size, true);
    keep_best_of(request.input);
    counts[ranks.rank()] = kept;
  });
  ranks.agree(best.size());
  ranks.add_up(counts.data(), counts.size());
  auto const list_length = [&](std::size_t first, std::size_t width) {
    std::size_t total = 0;
    for (std::size_t rank = first; rank < std::min(first + width, ranks.size()); ++rank)
      total += counts[rank];
    return std::min(total, best.size());
  };

  channel const line(ranks);
  std::size_t const me = ranks.rank();
  std::size_t width = 1;
  for (; me % (2 * width) == 0 && width < ranks.size(); width *= 2) {
    std::size_t const own = list_length(me, width);
    std::size_t const other = list_length(me + width, width);
    line.receive(pair.at(own), other * size, me + width, requests);
    channel::wait(requests);
    ranks.attempt([&] {
      if (stages) copy_range(ranks.local(), pair.first(own + other), staged.first(own + other));
      keep_best_of((stages ? staged : pair).first(own + other));
    });
  }
  std::size_t const k = list_length(0, ranks.size());
  if (me > 0) {
    line.send(pair.at(0), list_length(me, width) * size, me - width, requests);
    channel::wait(requests);
    line.receive(pair.at(0), k * size, me - width, requests);
    channel::wait(requests);
  }
  for (width /= 2; width > 0; width /= 2) {
    if (me + width < ranks.size()) line.send(pair.at(0), k * size, me + width, requests);
    channel::wait(requests);
  }
  ranks.agree(best.size());
  ranks.attempt([&] { copy_range(ranks.local(), pair.first(k), best); });
  ranks.agree(best.size());
  return k;
}

}  // namespace muster::detail
