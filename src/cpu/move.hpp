// Moving records whose size is known only at run time.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "core/data.hpp"
#include "cpu/parallel.hpp"

namespace muster::cpu_backend {

/// Calls `visit(size)`, with a compile-time constant for the common small sizes, so that a copy is a few
/// moves.
template <class Visit>
void with_size(std::size_t size, Visit visit) {
  switch (size) {
    case 4: return visit(std::integral_constant<std::size_t, 4>{});
    case 8: return visit(std::integral_constant<std::size_t, 8>{});
    case 12: return visit(std::integral_constant<std::size_t, 12>{});
    case 16: return visit(std::integral_constant<std::size_t, 16>{});
    case 32: return visit(std::integral_constant<std::size_t, 32>{});
    default: return visit(size);
  }
}

/// `destination[i]` becomes `records[index_at(i)]`. `spare` holds a copy on the way if the two are one array.
template <class IndexAt>
void gather(core::array const& records, IndexAt index_at, std::byte* destination, std::byte* spare) {
  std::byte const* source = records.data;
  with_size(records.element_size, [&](auto size) {
    if (destination == source) {
      parallel_for(records.count, [&](std::size_t begin, std::size_t end) {
        std::memcpy(spare + begin * size, source + begin * size, (end - begin) * size);
      });
      source = spare;
    }
    parallel_for(records.count, [=](std::size_t begin, std::size_t end) {
      constexpr std::size_t lookahead = 16;
      for (std::size_t i = begin; i < end; ++i) {
        if (i + lookahead < end) __builtin_prefetch(source + index_at(i + lookahead) * size);
        std::memcpy(destination + i * size, source + index_at(i) * size, size);
      }
    });
  });
}

}  // namespace muster::cpu_backend
