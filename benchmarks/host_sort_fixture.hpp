// One input for a contest of sorts in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "contest.hpp"
#include "host_fixture.hpp"
#include "sort_records.hpp"

namespace bench {

enum class ties : std::uint8_t { in_input_order, in_any_order };

/// `count` records in arrays of `length`, each sorted by a call of its own. Many small arrays keep the branch
/// predictor from learning one. A record that has room for it starts with its index.
template <class Key, std::size_t Size>
class host_sort_fixture {
 public:
  using item = record<Key, Size>;
  static constexpr bool is_bare = Size == sizeof(Key);
  static constexpr auto by_key = [](item const& a, item const& b) { return a.key < b.key; };

  host_sort_fixture(std::size_t count, std::size_t length, std::function<Key(std::size_t)> key_at)
      : records_(count), length_(length), key_at_(std::move(key_at)) {
    reset();
    checksum_ = checksum();
  }

  /// `sort(span)` sorts one array.
  template <class Sort>
  entrant enter(char const* name, ties promise, Sort sort) const {
    auto const run = [this, sort] {
      for (item* first = records_.begin(); first != records_.end(); first += length_)
        sort(muster::span(first, length_));
    };
    auto const is_right = [this, promise] {
      return checksum() == checksum_ && records_.all([this, promise](item const& each, std::size_t i) {
        return i % length_ == 0 || may_follow((&each)[-1], each, promise);
      });
    };
    return {name, run, is_right};
  }

  entrant muster_with(char const* name, muster::policy const& where) const {
    return enter(name, ties::in_input_order,
                 [where](auto records) { muster::sort_by(where, records, &item::key); });
  }

  [[nodiscard]] contest between(entrant first, std::vector<entrant> peers,
                                std::vector<entrant> also = {}) const {
    return {clock_kind::host, 0, [this] { reset(); }, std::move(first), std::move(peers), std::move(also)};
  }

 private:
  static std::uint32_t index_in([[maybe_unused]] item const& each) {
    if constexpr (is_bare) {
      return 0;
    } else {
      return each.words[0];
    }
  }

  static bool may_follow(item const& first, item const& second, ties promise) {
    if (first.key != second.key) return by_key(first, second);
    return promise == ties::in_any_order || index_in(first) <= index_in(second);
  }

  void reset() const {
    records_.fill([this](std::size_t i) {
      item made{};
      if constexpr (!is_bare) made.words[0] = static_cast<std::uint32_t>(i);
      made.key = key_at_(i);
      return made;
    });
  }

  /// Of which records each array holds, in any order.
  [[nodiscard]] std::uint64_t checksum() const {
    return records_.sum([this](item const& each, std::size_t i) {
      return scramble(scramble(std::hash<Key>{}(Key{each.key})) + (i / length_ << 32U) + index_in(each));
    });
  }

  host_array<item> records_;
  std::size_t length_;
  std::function<Key(std::size_t)> key_at_;
  std::uint64_t checksum_ = 0;
};

}  // namespace bench
