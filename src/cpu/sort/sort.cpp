// Records that hold their own key of one word are sorted as they are. Anything else is sorted by tags.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/key_words.hpp"
#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "cpu/sort/items.hpp"
#include "cpu/sort/order.hpp"
#include "cpu/sort/tags.hpp"

namespace muster::cpu_backend {
namespace {

bool sort_or_sort_segments(item_layout const& layout, std::byte const* from, std::byte* to, std::size_t count,
                           core::segment_table const* table) {
  if (table != nullptr) return sort_item_segments(layout, to, *table);
  sort_items(layout, from, to, count);
  return true;
}

bool sort_records(core::array const& input, core::array const& output, core::key_list const& keys,
                  core::segment_table const* table) {
  if (core::key_word word; core::are_members(keys) && core::pack_members(keys, word)) {
    // The CPU loads from any address.
    word.set_offsets(input.data(), core::common_alignment(nullptr, input.record_size()));
    return sort_or_sort_segments({input.record_size(), word}, input.data(), output.data(), input.size(),
                                 table);
  }
  std::optional<sorted_order> const order = sorted_order::of(keys, table);
  if (!order) return false;
  core::host_buffer<std::byte> const spare(input.data() == output.data() ? input.bytes() : 0);
  reorder(input, order->reader(), output, spare.data());
  return true;
}

}  // namespace

std::optional<sorted_order> sorted_order::of(core::key_list const& keys, core::segment_table const* table) {
  std::vector<core::key_word> const words = words_of(keys);
  std::size_t const count = keys.front().source.size();
  bool const narrow =
      words.size() == 1 && words[0].bits <= 32 && count <= std::numeric_limits<std::uint32_t>::max();
  sorted_order order(count, narrow ? 4 : 8);
  std::byte* const tags = order.tags_.data();
  core::with_word(!narrow, [&](auto word) {
    core::parallel_for(count, [&](std::size_t begin, std::size_t end) {
      write_tags(words.back(), reinterpret_cast<tag<decltype(word)>*>(tags), begin, end,
                 [](std::size_t i) { return i; });
    });
  });
  core::key_word const code =
      core::word_of_codes(core::column::dense(nullptr, order.word_size_), words.back().bits);
  if (!sort_or_sort_segments({2 * order.word_size_, code}, tags, tags, count, table)) return std::nullopt;
  if (words.size() > 1)
    break_ties(words, reinterpret_cast<tag<std::uint64_t>*>(tags),
               table != nullptr ? *table : core::table_of_rows(1, count));
  return order;
}

void sort(core::array const& input, core::array const& output, core::key_list const& keys) {
  sort_records(input, output, keys, nullptr);
}

core::segment_outcome sort_segments(core::array const& records, core::segment_table const& table,
                                    core::key_list const& keys) {
  return sort_records(records, records, keys, &table) ? core::segment_outcome::done
                                                      : core::segment_outcome::bad_offsets;
}

void argsort(core::array const& order, core::key_list const& keys) {
  write_indices(order, sorted_order::of(keys)->reader());
}

}  // namespace muster::cpu_backend
