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

/// Calls `visit(field)` for each field of the keys that has any bits, from the least significant.
template <class ColumnOf, class Visit>
void for_each_field(key_list const& keys, ColumnOf column_of, Visit visit) {
  for (std::size_t i = keys.size(); i-- > 0;) {
    detail::key const& key = keys[i].key;
    bool const is_text = key.type == scalar::text;
    for (std::size_t piece = is_text ? divide_up(key.length, 8) : key.length; piece-- > 0;) {
      key_field const field =
          is_text ? text_field(key, column_of(i), 8 * piece) : scalar_field(key, column_of(i), piece);
      if (field.bits > 0) visit(field);
    }
  }
}

/// Puts `field` above all that `word` holds, unless it does not fit.
bool append(key_word& word, key_field const& field) {
  if (word.bits + field.bits > 64 || word.field_count == key_word::most_fields) return false;
  word.fields[word.field_count] = field;
  word.fields[word.field_count++].shift = static_cast<std::uint8_t>(word.bits);
  word.bits += field.bits;
  return true;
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
  for_each_field(
      keys, [&](std::size_t i) { return columns[i]; },
      [&](key_field const& field) {
        if (!append(words.back(), field)) append(words.emplace_back(), field);
      });
  return words;
}

bool pack_members(key_list const& keys, key_word& word) {
  bool fits = true;
  for_each_field(
      keys, [&](std::size_t i) { return keys[i].values_in(keys[i].source.columns[0]); },
      [&](key_field const& field) { fits = fits && append(word, field); });
  return fits;
}

}  // namespace muster::core
