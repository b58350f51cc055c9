// Records whose layout is chosen at run time, and what their keys mean, worked out with none of the library's
// code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <muster/muster.hpp>

namespace muster::test {

using blob = std::vector<std::byte>;

class dice {
 public:
  explicit dice(std::uint64_t seed) : random_(seed) {}

  std::uint64_t bits() { return random_(); }
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t times) { return below(times) == 0; }
  blob noise(std::size_t size);

  /// Mostly small, and often beside a count at which a strategy changes.
  std::size_t count();

 private:
  std::mt19937_64 random_;
};

/// What a key may be.
enum class key_use : std::uint8_t { order, extreme, bounds, sum, cell };

class table {
 public:
  table(dice& random, std::vector<key_use> const& uses, std::size_t rows);

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] blob record(std::size_t index) const;
  [[nodiscard]] blob key_bytes(std::size_t key, std::size_t index) const;
  [[nodiscard]] std::size_t key_size(std::size_t key) const;
  [[nodiscard]] long double number(std::size_t key, std::size_t index) const {
    return numbers_[key][index * keys[key].length];
  }

  /// Below, at or above zero, as one record sorts before, with or after another by one key.
  [[nodiscard]] int compare(std::size_t key, std::size_t a, std::size_t b) const;
  /// The stable order of `[begin, end)` by the first `key_count` keys.
  [[nodiscard]] std::vector<std::size_t> order(std::size_t begin, std::size_t end,
                                               std::size_t key_count) const;

  // Of the records at `indices`.
  [[nodiscard]] std::size_t extreme(std::size_t key, std::vector<std::size_t> const& indices,
                                    bool minimum) const;
  /// Empty if an integer sum does not fit.
  [[nodiscard]] blob sum(std::size_t key, std::vector<std::size_t> const& indices) const;

  /// What stands for a sum that does not fit, and for the extreme of nothing.
  [[nodiscard]] blob no_sum(std::size_t key) const;
  [[nodiscard]] blob far_end(std::size_t key, bool minimum) const;

  std::size_t count;
  std::size_t size = 0;
  std::vector<detail::key> keys;
  blob records;

 private:
  void fill(dice& random, std::size_t key);

  std::vector<std::vector<long double>> numbers_;  // by key, record and element
};

template <class T>
blob bytes_of(T const& value, std::size_t size = sizeof(T)) {
  auto const* const first = reinterpret_cast<std::byte const*>(&value);
  return {first, first + size};
}

}  // namespace muster::test
