#include "core/key_words.hpp"

#include <algorithm>

#include "core/formats.hpp"

namespace muster::core {
namespace {

key_field scalar_field(detail::key const& key, column values, std::size_t position) {
  std::size_t const size = size_of(key.type);
  key_field field;
  field.values = values.member(position * size, size);
  field.encode = encoding_of(key);
  field.size = static_cast<std::uint8_t>(size);
  field.bits = static_cast<std::uint8_t>(code_bits(key));
  field.set_alignment(common_alignment(field.values.first, values.stride));
  return field;
}

key_field text_field(detail::key const& key, column values, std::size_t offset) {
  key_field field;
  field.values = values;
  field.text_offset = static_cast<std::uint32_t>(offset);
  field.size = static_cast<std::uint8_t>(std::min<std::size_t>(8, key.length - offset));
  field.bits = static_cast<std::uint8_t>(8 * field.size);
  field.encode = unsigned_encoding(field.bits, key.descending);
  field.how = key_field::access::text;
  return field;
}

/// Puts `field` above all that `words` holds.
void append(std::vector<key_word>& words, key_field field) {
  if (field.bits == 0) return;
  if (words.back().bits + field.bits > 64 || words.back().field_count == key_word::most_fields)
    words.emplace_back();
  key_word& word = words.back();
  field.shift = static_cast<std::uint8_t>(word.bits);
  word.bits += field.bits;
  word.fields[word.field_count++] = field;
}

}  // namespace

key_word word_of_codes(column codes, int bits) {
  detail::key key;
  key.type = codes.width == 8   ? scalar::uint64
             : codes.width == 4 ? scalar::uint32
             : codes.width == 2 ? scalar::uint16
                                : scalar::uint8;
  return {1, bits, {scalar_field(key, codes, 0)}};
}

std::vector<key_word> pack_keys(key_list const& keys, std::vector<column> const& columns) {
  std::vector<key_word> words(1);
  for (std::size_t i = keys.size(); i-- > 0;) {
    detail::key const& key = keys[i].key;
    bool const is_text = key.type == scalar::text;
    for (std::size_t piece = is_text ? divide_up(key.length, 8) : key.length; piece-- > 0;) {
      append(words, is_text ? text_field(key, columns[i], 8 * piece) : scalar_field(key, columns[i], piece));
    }
  }
  return words;
}

}  // namespace muster::core
