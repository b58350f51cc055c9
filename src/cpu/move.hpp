// Moving records whose size is known only at run time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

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
  core::parallel_for(indices.size(), [=, output = indices.columns[0]](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) core::set_index(output, i, index_at(i));
  });
}

/// For `count` values, `to.at(i)` becomes `from.at(index_at(i))`.
template <class IndexAt>
void gather(core::column const& from, IndexAt index_at, std::size_t count, core::column const& to) {
  // A store of bytes may change anything that a lambda has captured, but not its arguments.
  auto const move = [](auto copy, core::column source, IndexAt index, core::column target, std::size_t begin,
                       std::size_t end) {
    constexpr std::size_t lookahead = 16;
    for (std::size_t i = begin; i < end; ++i) {
      if (i + lookahead < end) prefetch_start(source.at(index(i + lookahead)), source.width);
      copy(target.at(i), source.at(index(i)));
    }
  };
  with_copier(from.width, [&](auto copy) {
    core::parallel_for(
        count, [&](std::size_t begin, std::size_t end) { move(copy, from, index_at, to, begin, end); });
  });
}

inline void copy_column(core::column const& from, std::size_t count, core::column const& to) {
  gather(from, [](std::size_t i) { return i; }, count, to);
}

/// Gathers all of an array. `spare` holds a copy on the way if `to` is that array.
template <class IndexAt>
void reorder(core::array const& records, IndexAt index_at, core::array const& to, std::byte* spare) {
  if (records.size() == 0) return;
  core::column from = records.columns[0];
  if (to.data() == from.first) core::parallel_copy(spare, std::exchange(from.first, spare), records.bytes());
  gather(from, index_at, records.size(), to.columns[0]);
}

}  // namespace muster::cpu_backend
