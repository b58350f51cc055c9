// Reading keys on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data.hpp"
#include "core/formats.hpp"
#include "core/key_words.hpp"

namespace muster::cpu_backend {

inline core::column member_column(core::bound_key const& key) { return key.values_in(key.source.columns[0]); }

inline void evaluate_into(core::bound_key const& key, std::size_t begin, std::size_t end, void* values) {
  detail::key_function const& function = key.key.function;
  function.on_host(function.state, key.source.columns[0].at(begin), end - begin, values);
}

/// Of keys that are not functions.
std::vector<core::key_word> words_of(core::key_list const& keys);

/// Scalar keys that lie side by side, as vector instructions want them.
template <class Bits>
struct batch {
  static constexpr std::size_t most = 8192 / sizeof(Bits);

  std::byte const* bytes;
  std::size_t count;

  [[nodiscard]] std::byte const* at(std::size_t i) const { return bytes + i * sizeof(Bits); }
  [[nodiscard]] Bits operator[](std::size_t i) const { return core::load_unaligned<Bits>(at(i)); }
  /// Up to `length` of them, from the one at `first`.
  [[nodiscard]] batch part(std::size_t first, std::size_t length) const {
    return {at(first), std::min(length, count - first)};
  }
};

/// For unsigned integers of the column's width.
template <class Bits>
void copy_densely(core::column values, std::size_t count, Bits* dense);

/// Calls `visit(batch, first)` over `[begin, end)`. A member or a function's values pass through a buffer
/// that stays in the first-level cache.
template <class Bits, std::size_t Most = batch<Bits>::most, class Visit>
void for_each_batch(core::bound_key const& key, std::size_t begin, std::size_t end, Visit visit) {
  core::column const values = member_column(key);
  std::array<Bits, Most> buffer;
  for (std::size_t first = begin; first < end; first += buffer.size()) {
    batch<Bits> part{reinterpret_cast<std::byte const*>(buffer.data()), std::min(buffer.size(), end - first)};
    if (key.is_function()) {
      evaluate_into(key, first, first + part.count, buffer.data());
    } else if (values.stride == sizeof(Bits)) {
      part.bytes = values.at(first);
    } else {
      copy_densely(values.from(first), part.count, buffer.data());
    }
    visit(part, first);
  }
}

/// Calls `visit(batch)` once, for a stretch of up to `Most` keys.
template <class Bits, std::size_t Most, class Visit>
void with_batch(core::bound_key const& key, std::size_t begin, std::size_t end, Visit visit) {
  static_assert(Most <= batch<Bits>::most);
  if (begin == end) return visit(batch<Bits>{nullptr, 0});
  for_each_batch<Bits, Most>(key, begin, end, [&](batch<Bits> keys, std::size_t /*first*/) { visit(keys); });
}

inline constexpr std::size_t code_batch = 16;

/// Calls `visit(codes, first, count)` over `[begin, end)`, with the words of a few records at a time.
/// `address(field, i)` is where a field of the i-th lies. Places past `count` repeat the last.
template <class Address, class Visit>
void for_each_code(core::key_word const& word, std::size_t begin, std::size_t end, Address address,
                   Visit visit) {
  constexpr std::size_t width = code_batch;
  std::uint64_t codes[width];
  for (std::size_t first = begin; first < end; first += width) {
    if (first + width <= end) {
      word.read_at([&](core::key_field const& field, int k) { return address(field, first + k); }, codes);
    } else {
      word.read_at(
          [&](core::key_field const& field, int k) { return address(field, std::min(first + k, end - 1)); },
          codes);
    }
    visit(codes, first, std::min(width, end - first));
  }
}

/// For `for_each_code`, of records that have not moved.
inline std::byte const* in_column(core::key_field const& field, std::size_t index) {
  return field.values.at(index);
}

}  // namespace muster::cpu_backend
