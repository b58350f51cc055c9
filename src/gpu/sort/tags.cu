// The general sort: CUB sorts (key word, index) tags, once for each word, and then each record moves once.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/formats.hpp"
#include "gpu/sort/encode.hpp"
#include "gpu/sort/gather.hpp"
#include "gpu/sort/task.hpp"

namespace muster::gpu_backend {
namespace {

template <class Code, class Index>
void sort_tags_as(job& work, sort_task const& task, bool by_merging) {
  std::size_t const count = task.records.count;
  auto const items = static_cast<Index>(count);
  // An argsort's output serves as one of the two index arrays.
  auto* const order =
      task.is_argsort() ? reinterpret_cast<Index*>(task.records.to) : work.scratch<Index>(count);
  cub::DoubleBuffer<Code> codes(work.scratch<Code>(count), by_merging ? nullptr : work.scratch<Code>(count));
  cub::DoubleBuffer<Index> indices(order, by_merging ? nullptr : work.scratch<Index>(count));

  record_move records = task.records;
  records.from = encode_first_word(work, task, codes.Current(), indices.Current());
  for (core::key_word const& word : task.words) {
    if (&word != task.words.data()) encode_in_order(work, word, indices.Current(), count, codes.Current());
    if (by_merging) {
      work.call_cub("cub::DeviceMergeSort::StableSortPairs", [&](void* storage, std::size_t& bytes) {
        return cub::DeviceMergeSort::StableSortPairs(storage, bytes, codes.Current(), indices.Current(),
                                                     items, cuda::std::less<Code>{}, work.stream());
      });
    } else {
      work.call_cub("cub::DeviceRadixSort::SortPairs", [&](void* storage, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, codes, indices, items, 0,
                                               std::max(word.bits, 1), work.stream());
      });
    }
  }
  if (!task.is_argsort()) return gather(work, records, indices.Current());
  if (indices.Current() != order) work.copy(order, indices.Current(), count * sizeof(Index));
}

}  // namespace

void sort_tags(job& work, sort_task const& task, bool by_merging) {
  bool const wide_code =
      std::any_of(task.words.begin(), task.words.end(), [](auto const& word) { return word.bits > 32; });
  bool const wide_index = task.is_argsort() ? task.records.size == 8
                                            : task.records.count > std::numeric_limits<std::uint32_t>::max();
  core::with_word(wide_code, [&](auto code) {
    core::with_word(wide_index, [&](auto index) {
      sort_tags_as<decltype(code), decltype(index)>(work, task, by_merging);
    });
  });
}

}  // namespace muster::gpu_backend
