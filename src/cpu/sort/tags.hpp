// What is sorted in place of a record whose key is computed, or is longer than a word.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/key_words.hpp"
#include "core/segments.hpp"
#include "cpu/keys.hpp"

namespace muster::cpu_backend {

template <class Word>
struct tag {
  Word code;
  Word index;
};

/// Makes `tags[i]` that of the record at `index_at(i)`, for `i` in `[begin, end)`.
template <class Word, class IndexAt>
void write_tags(core::key_word const& word, tag<Word>* tags, std::size_t begin, std::size_t end,
                IndexAt index_at) {
  for_each_code(
      word, begin, end,
      [&](core::key_field const& field, std::size_t i) { return field.values.at(index_at(i)); },
      [&](auto const& codes, std::size_t first, std::size_t length) {
        for (std::size_t k = 0; k < length; ++k)
          tags[first + k] = {static_cast<Word>(codes[k]), static_cast<Word>(index_at(first + k))};
      });
}

/// Finishes the sort of tags that are in order by the highest word, within each of the sound segments.
void break_ties(std::vector<core::key_word> const& words, tag<std::uint64_t>* tags,
                core::segment_table const& table);

}  // namespace muster::cpu_backend
