// Reading keys on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/data.hpp"
#include "core/formats.hpp"

namespace muster::cpu_backend {

inline core::column member_column(core::bound_key const& key) {
  return {key.source.data + key.key.offset, key.source.element_size};
}

inline void evaluate_into(core::bound_key const& key, std::size_t begin, std::size_t end, void* values) {
  detail::key_function const& function = key.key.function;
  function.on_host(function.state, key.source.data + begin * key.source.element_size, end - begin, values);
}

/// Calls `visit(bits, index)` for each scalar key in `[begin, end)`. A key function's values pass through a
/// buffer that stays in the first-level cache.
template <class Bits, class Visit>
void for_each_key(core::bound_key const& key, std::size_t begin, std::size_t end, Visit visit) {
  if (!key.is_function()) {
    core::column const values = member_column(key);
    for (std::size_t i = begin; i < end; ++i) visit(core::load_unaligned<Bits>(values.at(i)), i);
    return;
  }
  std::array<Bits, 1024> buffer;
  for (std::size_t first = begin; first < end; first += buffer.size()) {
    std::size_t const count = std::min(buffer.size(), end - first);
    evaluate_into(key, first, first + count, buffer.data());
    for (std::size_t i = 0; i < count; ++i) visit(buffer[i], first + i);
  }
}

}  // namespace muster::cpu_backend
