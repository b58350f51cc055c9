// The rules that both back ends follow in writing one answer for each segment or group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <muster/detail/aggregate.hpp>

#include "core/data.hpp"
#include "core/encoding.hpp"
#include "core/key_words.hpp"
#include "core/portable.hpp"
#include "core/search.hpp"

namespace muster::core {

using detail::aggregate;

struct aggregation {
  aggregate what;
  bound_key value;
  array output;

  [[nodiscard]] bool writes_index() const { return what == aggregate::argmin || what == aggregate::argmax; }
  [[nodiscard]] bool seeks_minimum() const { return what == aggregate::min || what == aggregate::argmin; }
};

/// The bits of an empty segment's extreme: the far end of the key's range.
inline std::uint64_t extreme_of_nothing(aggregation const& wanted) {
  scalar const type = wanted.value.key.type;
  bool const highest = wanted.seeks_minimum() != wanted.value.key.descending;
  if (type == scalar::text || type == scalar::boolean) return type == scalar::boolean && highest ? 1 : 0;
  return with_format(type, [&](auto format) -> std::uint64_t {
    using layout = decltype(format);
    if constexpr (layout::is_float) {
      return layout::infinity | (highest ? 0 : layout::sign);
    } else {
      using limits = std::numeric_limits<typename layout::integer>;
      return static_cast<std::uint64_t>(highest ? limits::max() : limits::min());
    }
  });
}

/// Writes each segment's extreme, given its index.
class extreme_writer {
 public:
  extreme_writer(aggregation const& wanted, column values, column output)
      : values_(values),
        output_(output),
        writes_index_(wanted.writes_index()),
        is_whole_(output_.width == 4 &&
                  common_alignment(values.first, common_alignment(output.first, values.stride)) >= 4),
        of_nothing_(extreme_of_nothing(wanted)) {}

  MUSTER_PORTABLE void write(std::size_t segment, std::size_t index) const {
    if (writes_index_) return set_index(output_, segment, index);
    if (is_whole_)
      return set_index(output_, segment,
                       index != no_index ? load_aligned<std::uint32_t>(values_.at(index)) : of_nothing_);
    for (std::size_t i = 0; i < output_.width; ++i) {
      output_.at(segment)[i] =
          index != no_index ? values_.at(index)[i] : static_cast<std::byte>(of_nothing_ >> (8 * (i % 8)));
    }
  }

 private:
  column values_;
  column output_;
  bool writes_index_;
  bool is_whole_;  // the commonest case, which takes one load
  std::uint64_t of_nothing_;
};

/// The number of records, sorted by an integer key, whose key is below `cell`.
class cell_search {
 public:
  cell_search(bound_key const& key, column values)
      : code_(pack_keys({key}, {values}).front()),
        code_of_zero_(encoding_of(key.key)(0)),
        highest_cell_(low_mask(code_.bits) - code_of_zero_) {}

  [[nodiscard]] MUSTER_PORTABLE std::size_t start_of(std::size_t cell, std::size_t count) const {
    if (cell > highest_cell_) return count;
    return partition_point(0, count, [&](std::size_t i) { return code_.at(i) < cell + code_of_zero_; });
  }

 private:
  key_word code_;
  std::uint64_t code_of_zero_;
  std::uint64_t highest_cell_;
};

}  // namespace muster::core
