// Several keys as one long number, cut into words of up to 64 bits. Sorting stably by each word in turn, from
// the least significant, sorts by the keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data.hpp"
#include "core/encoding.hpp"
#include "core/portable.hpp"

namespace muster::core {

/// One scalar of a key, or up to eight characters of a text key.
struct key_field {
  enum class access : std::uint8_t { aligned, unaligned, text };

  column values;
  encoding<std::uint64_t> encode;
  std::size_t text_offset = 0;
  std::uint8_t size = 0;   // in bytes
  std::uint8_t bits = 0;   // of its code
  std::uint8_t shift = 0;  // of its code within the word
  access how = access::aligned;

  /// Adds the field's codes to the words of several records. Taking several pays for the run-time choice of
  /// type once, and lets the loads overlap.
  template <class Index, class Word, int Count>
  MUSTER_PORTABLE void add_to(Index const (&index)[Count], Word (&words)[Count]) const {
    if (how == access::aligned) {
      switch (size) {
        case 1: return add_aligned<std::uint8_t>(index, words);
        case 2: return add_aligned<std::uint16_t>(index, words);
        case 4: return add_aligned<std::uint32_t>(index, words);
        default: return add_aligned<std::uint64_t>(index, words);
      }
    }
    MUSTER_UNROLL
    for (int k = 0; k < Count; ++k) words[k] |= static_cast<Word>(encode(read_bytes(index[k])) << shift);
  }

 private:
  template <class Bits, class Index, class Word, int Count>
  MUSTER_PORTABLE void add_aligned(Index const (&index)[Count], Word (&words)[Count]) const {
    auto const narrow = encode.as<code_for<Bits>>();
    MUSTER_UNROLL
    for (int k = 0; k < Count; ++k) {
      words[k] |= static_cast<Word>(narrow(load_aligned<Bits>(values.at(index[k])))) << shift;
    }
  }

  [[nodiscard]] MUSTER_PORTABLE std::uint64_t read_bytes(std::size_t index) const {
    std::byte const* const bytes = values.at(index);
    if (how == access::text) return text_bits(bytes, text_offset, size);
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= static_cast<std::uint64_t>(bytes[i]) << (8 * i);
    return value;
  }
};

struct key_word {
  static constexpr int most_fields = 8;

  key_field fields[most_fields];  // least significant first
  int field_count = 0;
  int bits = 0;

  template <class Index, class Word, int Count>
  MUSTER_PORTABLE void read(Index const (&index)[Count], Word (&words)[Count]) const {
    MUSTER_UNROLL
    for (int k = 0; k < Count; ++k) words[k] = 0;
    for (int field = 0; field < field_count; ++field) fields[field].add_to(index, words);
  }
};

/// The words of `keys`, least significant first. `columns[i]` holds the values of `keys[i]`. There is always
/// at least one word.
std::vector<key_word> pack_keys(key_list const& keys, std::vector<column> const& columns);

}  // namespace muster::core
