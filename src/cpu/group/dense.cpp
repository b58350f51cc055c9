#include "cpu/group/dense.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "core/parallel.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"

namespace muster::cpu_backend {
namespace {

/// Beyond this the counters and the places that values go to miss the caches, and a sort is as fast.
constexpr std::size_t most_slots = std::size_t{1} << 19U;
constexpr std::size_t stretch = 1024;

/// Each thread stops once its own keys are `widest` apart.
template <class Bits>
code_range range_of(core::bound_key const& key, std::size_t widest) {
  auto const encode = core::encoding_of(key.key).as<Bits>();
  code_range whole{~std::uint64_t{0}, 0};
  std::mutex guard;
  core::parallel_for(key.source.size(), [&](std::size_t begin, std::size_t end) {
    code_range own{std::numeric_limits<Bits>::max(), 0};
    for (std::size_t first = begin; first < end && (first == begin || own.highest - own.lowest < widest);
         first += stretch) {
      with_batch<Bits, stretch>(key, first, std::min(first + stretch, end), [&](batch<Bits> keys) {
        own = vectorised([=] {
          auto lowest = static_cast<Bits>(own.lowest);
          auto highest = static_cast<Bits>(own.highest);
          for (std::size_t i = 0; i < keys.count; ++i) {
            Bits const code = keys[i] ^ encode.flip;
            lowest = std::min(lowest, code);
            highest = std::max(highest, code);
          }
          return code_range{lowest, highest};
        });
      });
    }
    std::scoped_lock const lock(guard);
    whole = {std::min(whole.lowest, own.lowest), std::max(whole.highest, own.highest)};
  });
  return whole;
}

/// Whether a key is its code with some bits flipped, and so the other way round too.
bool is_whole_integer(detail::key const& key) {
  return key.type != core::scalar::text && key.length == 1 && core::encoding_of(key).float_sign == 0 &&
         core::code_bits(key) == 8 * static_cast<int>(core::size_of(key));
}

}  // namespace

std::optional<dense_groups> dense_groups::of(core::bound_key const& key) {
  std::size_t const count = key.source.size();
  if (!is_whole_integer(key.key) || count == 0 || count > std::numeric_limits<std::uint32_t>::max())
    return std::nullopt;
  std::size_t const widest = std::min(2 * count, most_slots);
  code_range const range =
      core::with_bits(key.key.type, [&](auto bits) { return range_of<decltype(bits)>(key, widest); });
  if (range.highest - range.lowest >= widest) return std::nullopt;
  return dense_groups(key, range);
}

dense_groups::dense_groups(core::bound_key const& key, code_range range)
    : key_(key),
      lowest_(range.lowest),
      slots_(range.highest - range.lowest + 1),
      // One thread scans all the counts.
      shares_(core::threads_for(key.source.size(), std::max(8 * slots_, std::size_t{1} << 15U))),
      cursors_(shares_ * (slots_ + padding)),
      used_slots_(slots_),
      runs_{core::host_buffer<std::uint64_t>(slots_ + 1), 0} {
  count_records();
  scan_counts();
}

template <class Visit>
void dense_groups::for_each_share(Visit visit) const {
  std::size_t const count = key_.source.size();
  core::with_bits(key_.key.type, [&](auto bits) {
    using key_bits = decltype(bits);
    auto const slot_at = [flip = core::encoding_of(key_.key).flip, lowest = lowest_,
                          keys = member_column(key_)](std::size_t i) {
      return (core::load_unaligned<key_bits>(keys.at(i)) ^ flip) - lowest;
    };
    core::run_tasks(shares_, shares_, [&](std::size_t /*thread*/, std::size_t share) {
      visit(cursors_of(share), slot_at, core::share_begin(count, shares_, share),
            core::share_begin(count, shares_, share + 1));
    });
  });
}

void dense_groups::count_records() const {
  for_each_share([slots = slots_](std::uint32_t* counts, auto slot_at, std::size_t begin, std::size_t end) {
    std::fill_n(counts, slots, 0);
    for (std::size_t i = begin; i < end; ++i) ++counts[slot_at(i)];
  });
}

void dense_groups::scan_counts() {
  std::uint32_t place = 0;
  std::size_t groups = 0;
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    std::uint32_t const start = place;
    for (std::size_t share = 0; share < shares_; ++share)
      place += std::exchange(cursors_of(share)[slot], place);
    runs_.offsets[groups] = start;
    used_slots_[groups] = static_cast<std::uint32_t>(slot);
    groups += place != start ? 1 : 0;
  }
  runs_.offsets[groups] = place;
  runs_.count = groups;
}

void dense_groups::sort_values(core::bound_key const& value, std::byte* sorted) const {
  core::column const values = member_column(value);
  // A store of bytes may change anything that a lambda has captured, but not its arguments.
  auto const scatter = [](auto copy, core::column from, std::byte* to, std::uint32_t* cursors, auto slot_at,
                          std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::byte* const place = to + cursors[slot_at(i)]++ * from.width;
      __builtin_prefetch(place + 64);  // the hardware follows only a few streams
      copy(place, from.at(i));
    }
  };
  with_copier(values.width, [&](auto copy) {
    for_each_share([&](auto... share) { scatter(copy, values, sorted, share...); });
  });
}

void dense_groups::write_keys(std::byte* output) const {
  std::uint64_t const flip = core::encoding_of(key_.key).flip;
  core::with_bits(key_.key.type, [&](auto bits) {
    for (std::size_t group = 0; group < runs_.count; ++group)
      core::store_aligned(output + group * sizeof bits,
                          static_cast<decltype(bits)>((lowest_ + used_slots_[group]) ^ flip));
  });
}

}  // namespace muster::cpu_backend
