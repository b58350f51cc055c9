// Sorts (code, index) tags by a least-significant-digit radix sort, then moves each record once.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/key_words.hpp"
#include "cpu/backend.hpp"
#include "cpu/keys.hpp"
#include "cpu/move.hpp"
#include "cpu/parallel.hpp"

namespace muster::cpu_backend {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digits = 1U << digit_bits;
/// Below this, clearing and scanning the digit counts costs more than comparing.
constexpr std::size_t fewest_for_radix = 96;

/// `Word` holds a code or an index.
template <class Word>
class tag_sorter {
 public:
  explicit tag_sorter(std::size_t count)
      : count_(count), shares_(count), tags_(count), spare_(count), offsets_(shares_.size()) {}

  void sort(std::vector<core::key_word> const& words) {
    for (core::key_word const& word : words) {
      encode(word, &word == words.data());
      if (count_ < fewest_for_radix) {
        insertion_sort();
        continue;
      }
      for (int shift = 0; shift < word.bits; shift += digit_bits) radix_pass(shift);
    }
  }

  [[nodiscard]] auto order() const {
    return [tags = tags_.data()](std::size_t position) { return std::size_t{tags[position].index}; };
  }

 private:
  struct tag {
    Word code;
    Word index;
  };

  void encode(core::key_word const& word, bool first) {
    parallel_for(count_, [&](std::size_t begin, std::size_t end) {
      constexpr std::size_t batch = 16;
      for (std::size_t base = begin; base < end; base += batch) {
        Word index[batch];
        Word codes[batch];
        for (std::size_t k = 0; k < batch; ++k) {
          std::size_t const position = std::min(base + k, end - 1);
          index[k] = first ? static_cast<Word>(position) : tags_[position].index;
        }
        word.read(index, codes);
        for (std::size_t k = 0; k < std::min(batch, end - base); ++k) tags_[base + k] = {codes[k], index[k]};
      }
    });
  }

  void insertion_sort() {
    for (std::size_t i = 1; i < count_; ++i) {
      tag const held = tags_[i];
      std::size_t hole = i;
      for (; hole > 0 && held.code < tags_[hole - 1].code; --hole) tags_[hole] = tags_[hole - 1];
      tags_[hole] = held;
    }
  }

  void radix_pass(int shift) {
    tag const* const from = tags_.data();
    tag* const to = spare_.data();
    auto const digit_of = [shift](tag const& item) { return (item.code >> shift) % digits; };
    shares_.run([&](std::size_t share, std::size_t begin, std::size_t end) {
      std::array<Word, digits> counts{};
      for (std::size_t i = begin; i < end; ++i) ++counts[digit_of(from[i])];
      offsets_[share] = counts;
    });
    Word total = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      Word const start = total;
      for (std::size_t share = 0; share < shares_.size(); ++share)
        total += std::exchange(offsets_[share][digit], total);
      if (total - start == count_) return;  // one digit throughout: nothing would move
    }
    shares_.run([&](std::size_t share, std::size_t begin, std::size_t end) {
      std::array<Word, digits> next = offsets_[share];
      for (std::size_t i = begin; i < end; ++i) to[next[digit_of(from[i])]++] = from[i];
    });
    std::swap(tags_, spare_);
  }

  std::size_t count_;
  shares shares_;
  core::host_buffer<tag> tags_;
  core::host_buffer<tag> spare_;
  core::host_buffer<std::array<Word, digits>> offsets_;
};

/// Calls `use(order)`, where `order(i)` is the index of the record that sorts to position `i`.
template <class Use>
void with_sorted_order(core::key_list const& keys, Use use) {
  std::vector<core::column> columns(keys.size());
  std::transform(keys.begin(), keys.end(), columns.begin(), member_column);
  std::vector<core::key_word> const words = core::pack_keys(keys, columns);
  std::size_t const count = keys.front().source.count;
  bool const narrow =
      words.size() == 1 && words[0].bits <= 32 && count <= std::numeric_limits<std::uint32_t>::max();
  core::with_word(!narrow, [&](auto word) {
    tag_sorter<decltype(word)> sorter(count);
    sorter.sort(words);
    use(sorter.order());
  });
}

}  // namespace

void sort(core::array const& input, core::array const& output, core::key_list const& keys) {
  core::host_buffer<std::byte> const spare(input.data == output.data ? input.bytes() : 0);
  with_sorted_order(keys, [&](auto order) { gather(input, order, output.data, spare.data()); });
}

void argsort(core::array const& order, core::key_list const& keys) {
  with_sorted_order(keys, [&](auto sorted) {
    core::with_word(order.element_size == 8, [&](auto word) {
      auto* const indices = reinterpret_cast<decltype(word)*>(order.data);
      parallel_for(order.count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) indices[i] = static_cast<decltype(word)>(sorted(i));
      });
    });
  });
}

}  // namespace muster::cpu_backend
