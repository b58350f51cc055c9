#include "cpu/group/slots.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

namespace muster::cpu_backend {
namespace {

/// Beyond this the tables miss the caches, and a sort is as fast.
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

std::optional<key_slots> key_slots::of(core::bound_key const& key) {
  std::size_t const count = key.source.size();
  if (!is_whole_integer(key.key) || count == 0 || count > std::numeric_limits<std::uint32_t>::max())
    return std::nullopt;
  std::size_t const widest = std::min(2 * count, most_slots);
  code_range const range =
      core::with_bits(key.key.type, [&](auto bits) { return range_of<decltype(bits)>(key, widest); });
  if (range.highest - range.lowest >= widest) return std::nullopt;
  return key_slots(key, range);
}

key_slots::key_slots(core::bound_key const& key, code_range range)
    : keys_(key),
      flip_(core::encoding_of(key.key).flip),
      lowest_(range.lowest),
      size_(range.highest - range.lowest + 1),
      // One thread joins all the tables.
      shares_(core::threads_for(key.source.size(), std::max(8 * size_, std::size_t{1} << 15U))) {}

void key_slots::write_keys(std::uint32_t const* slots, std::size_t count, std::byte* output) const {
  core::with_bits(keys_.key.type, [=, flip = flip_, lowest = lowest_](auto bits) {
    for (std::size_t i = 0; i < count; ++i)
      core::store_aligned(output + i * sizeof bits, static_cast<decltype(bits)>((lowest + slots[i]) ^ flip));
  });
}

}  // namespace muster::cpu_backend
