// Reducing by key. Where a back end has no shortcut, it sorts (key, value) pairs, and treats each run of
// equal keys as a segment.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/aggregates.hpp"
#include "core/data.hpp"
#include "core/encoding.hpp"
#include "core/result_image.hpp"

namespace muster::core {

struct group_query {
  array records;
  bound_key key;
  array group_keys;
  aggregation wanted;  // its output is as long as `group_keys`
  array destination;   // a `result<std::size_t>`
};

/// Where the key and the value lie in what is sorted: the records themselves if they hold little else.
struct pair_layout {
  std::size_t key_size;
  std::size_t value_size;  // zero for a count
  std::size_t key_offset = 0;
  std::size_t value_offset = 0;
  std::size_t size = 0;
  bool is_record = false;

  explicit pair_layout(group_query const& query)
      : key_size(size_of(query.key.key)),
        value_size(query.wanted.what == aggregate::count ? 0 : size_of(query.wanted.value.key)) {
    std::size_t const alignment =
        std::max({std::size_t{4}, size_of(query.key.key.type), size_of(query.wanted.value.key.type)});
    value_offset = round_up(key_size, alignment);
    size = round_up(value_offset + value_size, alignment);
    is_record =
        query.records.record_size() <= size && !query.key.is_computed() && !query.wanted.value.is_computed();
    if (!is_record) return;
    key_offset = query.key.key.offset;
    value_offset = query.wanted.value.key.offset;
    size = query.records.record_size();
  }

  [[nodiscard]] column keys_in(column const& pairs) const { return pairs.member(key_offset, key_size); }
  [[nodiscard]] column values_in(column const& pairs) const { return pairs.member(value_offset, value_size); }
};

/// Tells where a run of equal keys starts. A key of any length is compared eight bytes at a time, or a scalar
/// at a time.
class run_finder {
 public:
  run_finder(detail::key const& key, column values)
      : values_(values),
        encode_(encoding_of(key)),
        size_(size_of(key)),
        step_(key.type == scalar::text ? 8 : size_of(key.type)),
        is_text_(key.type == scalar::text),
        is_aligned_scalar_(!is_text_ && key.length == 1 &&
                           common_alignment(values.first, values.stride) >= size_) {}

  /// Calls `use(load, starts_run)`, where `starts_run(load(index), index)` is the test. It has two steps so
  /// that loads can overlap.
  template <class Use>
  MUSTER_PORTABLE void with_test(Use use) const {
    auto const use_scalars = [&](auto bits) {
      using scalar_bits = decltype(bits);
      struct neighbours {
        scalar_bits earlier;
        scalar_bits own;
      };
      use(
          [this](std::size_t index) {
            return neighbours{load_aligned<scalar_bits>(values_.at(index > 0 ? index - 1 : 0)),
                              load_aligned<scalar_bits>(values_.at(index))};
          },
          [encode = encode_.as<scalar_bits>()](neighbours const& pair, std::size_t index) {
            return index == 0 || (pair.earlier != pair.own && encode(pair.earlier) != encode(pair.own));
          });
    };
    if (is_aligned_scalar_ && size_ == 4) return use_scalars(std::uint32_t{});
    if (is_aligned_scalar_ && size_ == 8) return use_scalars(std::uint64_t{});
    use([](std::size_t /*index*/) { return true; },
        [this](bool /*loaded*/, std::size_t index) { return index == 0 || differs_from_previous(index); });
  }

 private:
  [[nodiscard]] MUSTER_PORTABLE bool differs_from_previous(std::size_t index) const {
    MUSTER_NO_UNROLL
    for (std::size_t offset = 0; offset < size_; offset += step_) {
      auto const code = [&](std::byte const* key) {
        return is_text_ ? text_bits(key, offset, size_ - offset < 8 ? size_ - offset : 8)
                        : encode_(load_bytes(key + offset, step_));
      };
      if (code(values_.at(index)) != code(values_.at(index - 1))) return true;
    }
    return false;
  }

  column values_;
  encoding<std::uint64_t> encode_;
  std::size_t size_;
  std::size_t step_;
  bool is_text_;
  bool is_aligned_scalar_;
};

MUSTER_PORTABLE result_image group_result(std::size_t records, std::size_t capacity, bool overflow,
                                          std::size_t const& groups) {
  bool const fits = groups <= capacity;
  return {no_index,
          records,
          !fits      ? status::output_too_short
          : overflow ? status::overflow
                     : status::ok,
          offsetof(result<std::size_t>, value),
          sizeof groups,
          fits ? reinterpret_cast<std::byte const*>(&groups) : nullptr};
}

}  // namespace muster::core
