// Several keys as one long number, cut into words of up to 64 bits. Sorting stably by each word in turn, from
// the least significant, sorts by the keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "core/data.hpp"
#include "core/encoding.hpp"
#include "core/portable.hpp"

namespace muster::core {

/// One scalar of a key, or up to eight characters of a text key.
struct key_field {
  enum class access : std::uint8_t { whole, halves, bytes, text };

  column values;
  encoding<std::uint64_t> encode;
  std::uint32_t offset = 0;  // within its record, where a sort moves the two together
  std::uint32_t text_offset = 0;
  std::uint8_t size = 0;   // in bytes
  std::uint8_t bits = 0;   // of its code
  std::uint8_t shift = 0;  // of its code within the word
  access how = access::whole;

  /// Settles how a scalar is loaded from addresses that are all multiples of `alignment`.
  void set_alignment(std::size_t alignment) {
    if (how != access::text)
      how = alignment >= size ? access::whole : alignment == 4 ? access::halves : access::bytes;
  }

  /// Adds the field's codes to the words of several records, `address(k)` being where it lies in the k-th.
  /// Taking several pays for the run-time choice of type once, and lets the loads overlap.
  template <class Address, class Word, int Count>
  MUSTER_PORTABLE void add_to(Address address, Word (&words)[Count]) const {
    auto const add = [&](auto load) {
      // A narrow word takes no more than the low bits of a wide integer.
      auto const narrow =
          encode
              .as<std::conditional_t<sizeof(Word) == 8, code_for<decltype(load(nullptr))>, std::uint32_t>>();
      decltype(narrow.flip) codes[Count];
      MUSTER_UNROLL
      for (int k = 0; k < Count; ++k) codes[k] = static_cast<decltype(narrow.flip)>(load(address(k)));
      narrow.apply(codes);
      MUSTER_UNROLL
      for (int k = 0; k < Count; ++k) words[k] |= static_cast<Word>(codes[k]) << shift;
    };
    if (how <= access::halves && (size == 4 || (size == 8 && sizeof(Word) < 8)))
      return add([](std::byte const* at) { return load_aligned<std::uint32_t>(at); });
    if (how == access::whole) {
      if (size == 8 && sizeof(Word) == 8)
        return add([](std::byte const* at) { return load_aligned<std::uint64_t>(at); });
      if (size == 2) return add([](std::byte const* at) { return load_aligned<std::uint16_t>(at); });
      return add([](std::byte const* at) { return load_aligned<std::uint8_t>(at); });
    }
    if (how == access::halves && sizeof(Word) == 8) {
      return add([](std::byte const* at) {
        return load_aligned<std::uint32_t>(at) | std::uint64_t{load_aligned<std::uint32_t>(at + 4)} << 32U;
      });
    }
    add([this](std::byte const* at) {
      return how == access::text ? text_bits(at, text_offset, size) : load_bytes(at, size);
    });
  }
};

struct key_word {
  static constexpr int most_fields = 8;

  int field_count = 0;
  int bits = 0;
  key_field fields[most_fields];  // least significant first

  /// Prepares for `read_moved`, given the first record, and the alignment of all wherever they will be.
  void set_offsets(std::byte const* first_record, std::size_t alignment) {
    for (int i = 0; i < field_count; ++i) {
      fields[i].offset = static_cast<std::uint32_t>(fields[i].values.first - first_record);
      fields[i].set_alignment(common_alignment(nullptr, alignment | fields[i].offset));
    }
  }

  /// The words of the records at `index`, from the fields' own columns.
  template <class Index, class Word, int Count>
  MUSTER_PORTABLE void read(Index const (&index)[Count], Word (&words)[Count]) const {
    read_at([&](key_field const& field, int k) { return field.values.at(index[k]); }, words);
  }

  [[nodiscard]] MUSTER_PORTABLE std::uint64_t at(std::size_t index) const {
    std::uint64_t word[1];
    read({index}, word);
    return word[0];
  }

  /// The same from records that have moved, `record(k)` being the address of the k-th.
  template <class Record, class Word, int Count>
  MUSTER_PORTABLE void read_moved(Record record, Word (&words)[Count]) const {
    read_at([&](key_field const& field, int k) { return record(k) + field.offset; }, words);
  }

  /// The same, with `address(field, k)` saying where each field of the k-th record is.
  template <class Address, class Word, int Count>
  MUSTER_PORTABLE void read_at(Address address, Word (&words)[Count]) const {
    MUSTER_UNROLL
    for (int k = 0; k < Count; ++k) words[k] = 0;
    MUSTER_NO_UNROLL
    for (int i = 0; i < field_count; ++i)
      fields[i].add_to([&](int k) { return address(fields[i], k); }, words);
  }
};

/// Whether record `a` comes before record `b` in the stable order by the lowest `count` words.
inline bool precedes(key_word const* words, std::size_t count, std::size_t a, std::size_t b) {
  while (count-- > 0) {
    std::uint64_t codes[2];
    words[count].read({a, b}, codes);
    if (codes[0] != codes[1]) return codes[0] < codes[1];
  }
  return a < b;
}

/// The word of an array of unsigned integers, of which `bits` bits are in use.
key_word word_of_codes(column codes, int bits);

/// The words of `keys`, least significant first. `columns[i]` holds the values of `keys[i]`. There is always
/// at least one word.
std::vector<key_word> pack_keys(key_list const& keys, std::vector<column> const& columns);

/// The same of member keys in their own records, into one empty word. False if they need more.
[[nodiscard]] bool pack_members(key_list const& keys, key_word& word);

}  // namespace muster::core
