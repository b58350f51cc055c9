// Moving records whose size is known only at run time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "core/aggregates.hpp"
#include "core/data.hpp"
#include "core/parallel.hpp"

namespace muster::cpu_backend {

/// Calls `visit(copy)`, where `copy(to, from)` moves one record in a few instructions: two pieces that may
/// overlap cover any size up to twice their own.
template <class Visit>
void with_copier(std::size_t size, Visit visit) {
  auto const in_two = [&](auto piece) {
    visit([size](std::byte* to, std::byte const* from) {
      constexpr std::size_t width = sizeof(*piece);
      std::memcpy(to, from, width);
      if (size != width) std::memcpy(to + size - width, from + size - width, width);
    });
  };
  if (size < 4 || size > 128)
    return visit([size](std::byte* to, std::byte const* from) { std::memcpy(to, from, size); });
  if (size >= 64) return in_two(static_cast<std::byte(*)[64]>(nullptr));
  if (size >= 32) return in_two(static_cast<std::byte(*)[32]>(nullptr));
  if (size >= 16) return in_two(static_cast<std::byte(*)[16]>(nullptr));
  if (size >= 8) return in_two(static_cast<std::byte(*)[8]>(nullptr));
  in_two(static_cast<std::byte(*)[4]>(nullptr));
}

/// The hardware sees the rest coming by itself.
inline void prefetch_start(std::byte const* first, std::size_t bytes) {
  __builtin_prefetch(first);
  for (std::size_t offset = 64; offset < std::min<std::size_t>(bytes, 768); offset += 64)
    __builtin_prefetch(first + offset);
}

/// `indices[i]` becomes `index_at(i)`.
template <class IndexAt>
void write_indices(core::array const& indices, IndexAt index_at) {
  core::parallel_for(indices.count, [=, output = core::index_array{indices.data, indices.element_size}](
                                        std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) output.set(i, index_at(i));
  });
}

/// `to[i]` becomes the `size` bytes at `from.at(index_at(i))`, for `count` places `to_stride` apart.
template <class IndexAt>
void gather(core::column from, std::size_t size, IndexAt index_at, std::size_t count, std::byte* to,
            std::size_t to_stride) {
  // A store of bytes may change anything that a lambda has captured, but not its arguments.
  auto const move = [](auto copy, core::column source, std::size_t bytes, IndexAt index, std::byte* place,
                       std::size_t stride, std::size_t begin, std::size_t end) {
    constexpr std::size_t lookahead = 16;
    for (std::size_t i = begin; i < end; ++i) {
      if (i + lookahead < end) prefetch_start(source.at(index(i + lookahead)), bytes);
      copy(place + i * stride, source.at(index(i)));
    }
  };
  with_copier(size, [&](auto copy) {
    core::parallel_for(count, [&](std::size_t begin, std::size_t end) {
      move(copy, from, size, index_at, to, to_stride, begin, end);
    });
  });
}

/// The same for all of an array. `spare` holds a copy on the way if `to` is that array.
template <class IndexAt>
void reorder(core::array const& records, IndexAt index_at, std::byte* to, std::byte* spare) {
  if (records.count == 0) return;
  if (to == records.data) core::parallel_copy(spare, records.data, records.bytes());
  gather({to == records.data ? spare : records.data, records.element_size}, records.element_size, index_at,
         records.count, to, records.element_size);
}

}  // namespace muster::cpu_backend
