// The usual way to sort wide records: extract keys, sort (key, index) pairs with CUB, and gather.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include <cstdint>
#include <type_traits>

#include "cuda_support.hpp"

namespace bench {

template <class T>
T* carve(peer_scratch& scratch, std::size_t count) {
  std::size_t const bytes = (count * sizeof(T) + 255) / 256 * 256;
  char* const memory = scratch.allocate(static_cast<std::ptrdiff_t>(bytes));
  scratch = {memory + bytes, scratch.bytes - bytes};
  return reinterpret_cast<T*>(memory);
}

inline constexpr unsigned recipe_threads = 256;
inline constexpr unsigned recipe_tile = 4 * recipe_threads;

template <class Record, class Key, class KeyOf>
__global__ void extract_keys(Record const* __restrict__ records, unsigned count, KeyOf key_of,
                             Key* __restrict__ keys, std::uint32_t* __restrict__ indices) {
#pragma unroll
  for (unsigned k = 0; k < recipe_tile; k += recipe_threads) {
    if (unsigned const i = blockIdx.x * recipe_tile + k + threadIdx.x; i < count) {
      keys[i] = key_of(records[i]);
      if (indices != nullptr) indices[i] = i;
    }
  }
}

template <unsigned Words, class Word>
__global__ void gather_words(Word const* __restrict__ from, std::uint32_t const* __restrict__ order,
                             std::size_t words, Word* __restrict__ to) {
  std::size_t const first = std::size_t{blockIdx.x} * recipe_tile + threadIdx.x;
  Word held[recipe_tile / recipe_threads];
#pragma unroll
  for (unsigned k = 0; k < recipe_tile; k += recipe_threads) {
    if (std::size_t const i = first + k; i < words)
      held[k / recipe_threads] = from[std::size_t{order[i / Words]} * Words + i % Words];
  }
#pragma unroll
  for (unsigned k = 0; k < recipe_tile; k += recipe_threads) {
    if (first + k < words) to[first + k] = held[k / recipe_threads];
  }
}

/// Returns the sorted order, which is `order` if that is given, and otherwise in `scratch`.
template <class Record, class KeyOf, class Key = std::invoke_result_t<KeyOf, Record const&>>
std::uint32_t const* recipe_argsort(Record const* records, std::size_t count, KeyOf key_of,
                                    peer_scratch& scratch, int bits = 8 * sizeof(Key),
                                    std::uint32_t* order = nullptr) {
  auto const items = static_cast<unsigned>(count);
  cub::DoubleBuffer<Key> keys(carve<Key>(scratch, count), carve<Key>(scratch, count));
  cub::DoubleBuffer<std::uint32_t> indices(order != nullptr ? order : carve<std::uint32_t>(scratch, count),
                                           carve<std::uint32_t>(scratch, count));
  extract_keys<<<(items + recipe_tile - 1) / recipe_tile, recipe_threads>>>(
      records, items, key_of, keys.Current(), indices.Current());
  std::size_t bytes = scratch.bytes;
  check(cub::DeviceRadixSort::SortPairs(scratch.memory, bytes, keys, indices, items, 0, bits));
  if (order == nullptr || indices.Current() == order) return indices.Current();
  check(cudaMemcpyAsync(order, indices.Current(), count * sizeof *order, cudaMemcpyDefault));
  return order;
}

template <class Record>
void recipe_gather(Record const* from, std::uint32_t const* order, std::size_t count, Record* to) {
  using word = std::conditional_t<sizeof(Record) % 16 == 0, uint4,
                                  std::conditional_t<sizeof(Record) % 8 == 0, uint2, unsigned>>;
  constexpr unsigned per_record = sizeof(Record) / sizeof(word);
  std::size_t const words = count * per_record;
  gather_words<per_record>
      <<<static_cast<unsigned>((words + recipe_tile - 1) / recipe_tile), recipe_threads>>>(
          reinterpret_cast<word const*>(from), order, words, reinterpret_cast<word*>(to));
  check(cudaGetLastError());
}

template <class Record, class KeyOf>
void recipe_sort(Record* records, std::size_t count, KeyOf key_of, peer_scratch scratch,
                 int bits = 8 * sizeof(std::invoke_result_t<KeyOf, Record const&>)) {
  auto* const sorted = carve<Record>(scratch, count);
  recipe_gather(records, recipe_argsort(records, count, key_of, scratch, bits), count, sorted);
  check(cudaMemcpyAsync(records, sorted, count * sizeof(Record), cudaMemcpyDefault));
}

/// CUB's radix sort of the records themselves. `options` are its own: a decomposer, and a range of bits.
template <class Record, class... Options>
void recipe_radix(Record* records, std::size_t count, peer_scratch scratch, Options... options) {
  cub::DoubleBuffer<Record> arrays(records, carve<Record>(scratch, count));
  check(cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, arrays, static_cast<unsigned>(count),
                                       options...));
  if (arrays.Current() != records)
    check(cudaMemcpyAsync(records, arrays.Current(), count * sizeof(Record), cudaMemcpyDefault));
}

/// For small records: they ride along as the values of CUB's pairs.
template <class Record, class KeyOf, class Key = std::invoke_result_t<KeyOf, Record const&>>
void recipe_carry(Record* records, std::size_t count, KeyOf key_of, peer_scratch scratch,
                  int bits = 8 * sizeof(Key)) {
  auto const items = static_cast<unsigned>(count);
  cub::DoubleBuffer<Key> keys(carve<Key>(scratch, count), carve<Key>(scratch, count));
  cub::DoubleBuffer<Record> values(records, carve<Record>(scratch, count));
  extract_keys<<<(items + recipe_tile - 1) / recipe_tile, recipe_threads>>>(records, items, key_of,
                                                                            keys.Current(), nullptr);
  check(cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, keys, values, items, 0, bits));
  if (values.Current() != records)
    check(cudaMemcpyAsync(records, values.Current(), count * sizeof(Record), cudaMemcpyDefault));
}

}  // namespace bench
