// Each thread lists the runs that start in its share of the keys, which are read once. The lists are then
// joined.
#include "cpu/group/runs.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include "core/groups.hpp"
#include "core/parallel.hpp"
#include "cpu/keys.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {
namespace {

constexpr std::size_t stretch = 512;

/// `list_starts(begin, end, starts)` lists those of a stretch after the first key, and returns how many there
/// are, or nothing to give up. It may write one more.
template <class ListStarts>
std::optional<runs> join_starts(std::size_t count, std::size_t capacity, ListStarts list_starts) {
  std::size_t const shares = core::threads_for(count);
  std::size_t const list_size = std::min(capacity + stretch, core::divide_up(count, shares)) + 1;
  runs all{core::host_buffer<std::uint64_t>(shares * list_size + 2), count > 0 ? 1U : 0U};
  auto const list_of = [&](std::size_t share) { return &all.offsets[1 + share * list_size]; };
  std::vector<std::size_t> found(shares);
  std::atomic<bool> gave_up{false};
  core::run_tasks(shares, shares, [&](std::size_t /*thread*/, std::size_t share) {
    std::size_t const end = core::share_begin(count, shares, share + 1);
    std::size_t listed = 0;
    for (std::size_t first = std::max<std::size_t>(core::share_begin(count, shares, share), 1);
         first < end && !gave_up; first += stretch) {
      // Past the capacity only the order still matters.
      auto const more =
          list_starts(first, std::min(first + stretch, end), list_of(share) + std::min(listed, capacity));
      if (!more) gave_up = true;
      listed += more.value_or(0);
    }
    found[share] = listed;
  });
  if (gave_up) return std::nullopt;

  all.offsets[0] = 0;
  for (std::size_t share = 0; share < shares; all.count += found[share++]) {
    if (all.count + found[share] <= capacity && share > 0)
      std::memmove(&all.offsets[all.count], list_of(share), found[share] * sizeof(std::uint64_t));
  }
  if (all.count <= capacity) all.offsets[all.count] = count;
  return all;
}

/// `keys` begin with the one before `first`.
template <class Bits>
std::optional<std::size_t> list_scalar_starts(batch<Bits> keys, core::encoding<Bits> encode,
                                              std::size_t first, std::uint64_t* starts) {
  return vectorised([=]() -> std::optional<std::size_t> {
    constexpr std::size_t step = 16;
    Bits codes[stretch + step];
    for (std::size_t i = 0; i < keys.count; ++i) codes[i] = encode(keys[i]);
    std::fill_n(codes + keys.count, step - 1, codes[keys.count - 1]);
    Bits decreases = 0;
    for (std::size_t i = 1; i < keys.count; ++i) decreases |= codes[i] < codes[i - 1] ? 1 : 0;
    if (decreases != 0) return std::nullopt;

    std::size_t listed = 0;
    for (std::size_t i = 0; i + 1 < keys.count; i += step) {
      if (codes[i] == codes[i + step]) continue;
      for (std::size_t k = i; k < i + step; ++k) {
        starts[listed] = first + k;
        listed += codes[k] != codes[k + 1] ? 1 : 0;
      }
    }
    return listed;
  });
}

}  // namespace

std::optional<runs> find_runs_if_sorted(core::bound_key const& key, std::size_t capacity) {
  if (key.key.type == core::scalar::text || key.key.length != 1) return std::nullopt;
  return core::with_bits(key.key.type, [&](auto bits) {
    using key_bits = decltype(bits);
    auto const encode = core::encoding_of(key.key).as<key_bits>();
    return join_starts(key.source.size(), capacity,
                       [&](std::size_t begin, std::size_t end, std::uint64_t* starts) {
                         std::optional<std::size_t> listed;
                         with_batch<key_bits, stretch + 1>(key, begin - 1, end, [&](batch<key_bits> keys) {
                           listed = list_scalar_starts(keys, encode, begin, starts);
                         });
                         return listed;
                       });
  });
}

runs find_runs(core::bound_key const& key, std::size_t capacity) {
  if (std::optional<runs> of_scalars = find_runs_if_sorted(key, capacity)) return std::move(*of_scalars);
  core::run_finder const finder(key.key, member_column(key));
  return *join_starts(key.source.size(), capacity,
                      [&](std::size_t begin, std::size_t end, std::uint64_t* starts) {
                        std::size_t listed = 0;
                        finder.with_test([&](auto load, auto starts_run) {
                          for (std::size_t i = begin; i < end; ++i) {
                            if (starts_run(load(i), i)) starts[listed++] = i;
                          }
                        });
                        return std::optional(listed);
                      });
}

}  // namespace muster::cpu_backend
