#include "cpu/sort/bare_keys.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "cpu/sort/integers.hpp"
#include "cpu/vectors.hpp"

namespace muster::cpu_backend {
namespace {

template <class Bits>
void reverse_all(Bits* first, std::size_t count) {
  vectorised([=] {
#pragma omp simd
    for (std::size_t i = 0; i < count / 2; ++i) std::swap(first[i], first[count - 1 - i]);
  });
}

/// As signed integers, floats are in order but for the negative ones, which are in reverse. Comparing them as
/// floats would make the answer depend on whether the caller flushes subnormals to zero.
template <class Bits>
void sort_numbers(Bits* first, Bits* last, bool descending) {
  using integer = std::make_signed_t<Bits>;
  sort_integers(reinterpret_cast<integer*>(first), last - first, descending);
  Bits* const turn = std::partition_point(
      first, last, [=](Bits bits) { return (static_cast<integer>(bits) < 0) != descending; });
  descending ? reverse_all(turn, last - turn) : reverse_all(first, turn - first);
}

/// Zeros and NaNs are the only floats that tie without being identical. They are kept out of the sort, in
/// their input order.
template <class Bits>
void sort_floats(Bits* first, Bits* last, core::encoding<Bits> encode, bool descending) {
  if (!has_negative_zero_or_nan<Bits>({reinterpret_cast<std::byte const*>(first), std::size_t(last - first)},
                                      encode))
    return sort_numbers(first, last, descending);

  auto const is_zero = [=](Bits bits) { return (bits & encode.magnitude_mask) == 0; };
  Bits* zeros = last;
  for (Bits* each = last; each-- != first;) {
    if (is_zero(*each) || (*each & encode.magnitude_mask) > encode.largest) std::swap(*each, *--zeros);
  }
  Bits* const nans = std::stable_partition(zeros, last, is_zero);
  sort_numbers(first, zeros, descending);
  std::rotate(std::partition_point(first, zeros, [=](Bits bits) { return encode(bits) < encode(0); }), zeros,
              nans);
  if (descending) std::rotate(first, nans, last);
}

template <class Bits>
void sort_as(core::encoding<Bits> encode, std::byte* items, std::size_t count) {
  auto* const keys = reinterpret_cast<Bits*>(items);
  bool const descending = encode(1) < encode(0);
  if (encode.float_sign != 0) return sort_floats(keys, keys + count, encode, descending);
  bool const is_signed = (encode(static_cast<Bits>(-1)) < encode(0)) != descending;
  is_signed ? sort_integers(reinterpret_cast<std::make_signed_t<Bits>*>(keys), count, descending)
            : sort_integers(keys, count, descending);
}

}  // namespace

bool are_bare_keys(item_layout const& layout, std::byte const* items) {
  core::key_field const& field = layout.key.fields[0];
  return layout.key.field_count == 1 && field.how != core::key_field::access::text && layout.size >= 2 &&
         field.bits == 8 * layout.size && core::common_alignment(items, 0) >= layout.size;
}

void sort_bare_keys(item_layout const& layout, std::byte const* from, std::byte* to, std::size_t count) {
  if (from != to) std::memcpy(to, from, count * layout.size);
  core::encoding<std::uint64_t> const& encode = layout.key.fields[0].encode;
  if (layout.size == 2) return sort_as(encode.as<std::uint16_t>(), to, count);
  if (layout.size == 4) return sort_as(encode.as<std::uint32_t>(), to, count);
  sort_as(encode, to, count);
}

}  // namespace muster::cpu_backend
