#include "cpu/vectors.hpp"

#include <algorithm>

namespace muster::cpu_backend {
namespace {

/// Puts one field's codes into the words, and returns their range so far.
template <class Load>
code_range add_field(core::key_field const& field, core::column values, Load load, std::size_t count,
                     std::uint64_t* codes) {
  auto const encode = field.encode.as<core::code_for<decltype(load(nullptr))>>();
  return vectorised([=, shift = int{field.shift}] {
    std::uint64_t lowest = ~std::uint64_t{0};
    std::uint64_t highest = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t const code = codes[i] |= std::uint64_t{encode(load(values.at(i)))} << shift;
      lowest = std::min(lowest, code);
      highest = std::max(highest, code);
    }
    return code_range{lowest, highest};
  });
}

}  // namespace

code_range read_codes(core::key_word const& word, core::column items, std::size_t count,
                      std::uint64_t* codes) {
  code_range range{};
  std::fill_n(codes, count, 0);
  for (int i = 0; i < word.field_count; ++i) {
    core::key_field const& field = word.fields[i];
    core::column const values = items.member(field.offset, field.size);
    auto const add = [&](auto load) { range = add_field(field, values, load, count, codes); };
    if (field.how == core::key_field::access::text) {
      add([&](std::byte const* at) { return core::text_bits(at, field.text_offset, field.size); });
    } else if (field.size == 8) {
      add([](std::byte const* at) { return core::load_unaligned<std::uint64_t>(at); });
    } else if (field.size == 4) {
      add([](std::byte const* at) { return core::load_unaligned<std::uint32_t>(at); });
    } else if (field.size == 2) {
      add([](std::byte const* at) { return core::load_unaligned<std::uint16_t>(at); });
    } else {
      add([](std::byte const* at) { return core::load_unaligned<std::uint8_t>(at); });
    }
  }
  return range;
}

}  // namespace muster::cpu_backend
