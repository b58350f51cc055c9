#include "properties/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "support/inputs.hpp"

namespace muster::test {
namespace {

using detail::scalar;

template <class Visit>
auto with_type(scalar type, Visit visit) {
  switch (type) {
    case scalar::boolean: return visit(bool{});
    case scalar::uint16: return visit(std::uint16_t{});
    case scalar::uint32: return visit(std::uint32_t{});
    case scalar::uint64: return visit(std::uint64_t{});
    case scalar::int8: return visit(std::int8_t{});
    case scalar::int16: return visit(std::int16_t{});
    case scalar::int32: return visit(std::int32_t{});
    case scalar::int64: return visit(std::int64_t{});
    case scalar::float16: return visit(__half{});
    case scalar::bfloat16: return visit(__nv_bfloat16{});
    case scalar::float32: return visit(float{});
    case scalar::float64: return visit(double{});
    default: return visit(std::uint8_t{});
  }
}

std::size_t width_of(scalar type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

detail::key random_key(dice& random, key_use use) {
  bool const takes_text = use == key_use::order || use == key_use::extreme;
  detail::key key;
  key.type = static_cast<scalar>(random.below(use == key_use::cell ? 9 : takes_text ? 14 : 13));
  if (random.one_in(4)) key.type = use == key_use::cell ? scalar::int32 : scalar::float32;
  if (key.type == scalar::text) key.length = 1 + random.below(20);
  if (key.type != scalar::text && use == key_use::order && random.one_in(10))
    key.length = 2 + random.below(3);
  if (use == key_use::sum) return key;
  key.descending = use != key_use::cell && random.one_in(3);
  key.low_bits_only =
      key.type > scalar::boolean && key.type <= scalar::int64 && key.length == 1 && random.one_in(5);
  if (key.low_bits_only) key.low_bits = static_cast<int>(random.below(8 * width_of(key.type) + 1));
  return key;
}

}  // namespace

blob dice::noise(std::size_t size) {
  blob all(size);
  for (std::size_t at = 0; at < size; at += 8) {
    std::uint64_t const next = bits();
    std::memcpy(&all[at], &next, std::min<std::size_t>(8, size - at));
  }
  return all;
}

std::size_t dice::count() {
  auto const near = [&](std::initializer_list<std::size_t> edges) {
    std::size_t const edge = edges.begin()[below(edges.size())];
    return one_in(2) ? edge + below(5) - 2 : below(edge + edge / 4);
  };
  if (one_in(1000)) return near({1'000'000, 1'081'344});
  if (one_in(200)) return near({262'144, 400'000});
  if (one_in(16)) return near({12'288, 24'576, 49'152, 65'536});
  return one_in(3) ? near({1024, 2048, 4096, 8192}) : near({2, 16, 32, 64, 256});
}

table::table(dice& random, std::vector<key_use> const& uses, std::size_t rows) : count(rows) {
  bool const is_packed = random.one_in(4);
  std::size_t alignment = 1;
  for (key_use const use : uses) {
    detail::key key = !keys.empty() && use == uses[0] && random.one_in(2) ? keys[0] : random_key(random, use);
    std::size_t const step = is_packed ? 1 : width_of(key.type);
    key.offset = (size + (random.one_in(2) ? random.below(9) : 0) + step - 1) / step * step;
    size = key.offset + width_of(key.type) * key.length;
    alignment = std::max(alignment, step);
    keys.push_back(key);
  }
  if (random.one_in(2)) size += random.below(random.one_in(4) && count < 100'000 ? 300 : 40);
  size = (size + alignment - 1) / alignment * alignment;
  records = random.noise(count * size);
  for (std::size_t key = 0; key < keys.size(); ++key) fill(random, key);
}

void table::fill(dice& random, std::size_t which) {
  detail::key const& key = keys[which];
  pattern const kind = all_patterns.at(random.below(all_patterns.size()));
  std::vector<long double>& numbers = numbers_.emplace_back(count * key.length);
  with_type(key.type, [&](auto zero) {
    using value_type = decltype(zero);
    auto const values = make_values<value_type>(kind, numbers.size(), random.below(1000));
    bool has_ended = false;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      value_type const value = values[i];
      std::memcpy(&records[i / key.length * size + key.offset + i % key.length * sizeof value], &value,
                  sizeof value);
      numbers[i] = test::number(value);
      if (key.low_bits_only && key.low_bits < 64)
        numbers[i] = bits_of(value) % (std::uint64_t{1} << key.low_bits);
      if (key.low_bits_only && key.low_bits == 64) numbers[i] = bits_of(value);
      has_ended = key.type == scalar::text && ((has_ended && i % key.length > 0) || numbers[i] == 0);
      if (has_ended) numbers[i] = 0;
    }
  });
}

std::string table::describe() const {
  std::string text = std::to_string(count) + " records of " + std::to_string(size) + " bytes";
  for (detail::key const& key : keys) {
    text += ", type " + std::to_string(static_cast<int>(key.type)) + " x " + std::to_string(key.length) +
            " at " + std::to_string(key.offset);
  }
  return text;
}

blob table::record(std::size_t index) const { return bytes_of(records[index * size], size); }

std::size_t table::key_size(std::size_t key) const { return width_of(keys[key].type) * keys[key].length; }

blob table::key_bytes(std::size_t key, std::size_t index) const {
  return bytes_of(records[index * size + keys[key].offset], key_size(key));
}

int table::compare(std::size_t key, std::size_t a, std::size_t b) const {
  if (keys[key].descending) std::swap(a, b);
  std::size_t const length = keys[key].length;
  for (std::size_t i = 0; i < length; ++i) {
    long double const first = numbers_[key][a * length + i];
    long double const second = numbers_[key][b * length + i];
    if (std::isnan(first) != std::isnan(second)) return std::isnan(first) ? 1 : -1;
    if (!std::isnan(first) && first != second) return first < second ? -1 : 1;
  }
  return 0;
}

std::vector<std::size_t> table::order(std::size_t begin, std::size_t end, std::size_t key_count) const {
  std::vector<std::size_t> indices(end - begin);
  std::iota(indices.begin(), indices.end(), begin);
  std::stable_sort(indices.begin(), indices.end(), [&](std::size_t a, std::size_t b) {
    int verdict = 0;
    for (std::size_t key = 0; key < key_count && verdict == 0; ++key) verdict = compare(key, a, b);
    return verdict < 0;
  });
  return indices;
}

std::size_t table::extreme(std::size_t key, std::vector<std::size_t> const& indices, bool minimum) const {
  std::size_t best = no_index;
  for (std::size_t const index : indices) {
    if (std::isnan(number(key, index))) return index;
    if (best == no_index || compare(key, index, best) == (minimum ? -1 : 1)) best = index;
  }
  return best;
}

blob table::sum(std::size_t key, std::vector<std::size_t> const& indices) const {
  return with_type(keys[key].type, [&](auto zero) {
    using total_type = sum_t<decltype(zero)>;
    if constexpr (is_float<decltype(zero)>) {
      big_sum total;
      for (std::size_t const index : indices) total.add(static_cast<double>(number(key, index)));
      return sizeof(total_type) == 8 ? bytes_of(total.to_double()) : bytes_of(total.to_float());
    } else {
      __extension__ __int128 total = 0;
      for (std::size_t const index : indices) total += static_cast<total_type>(number(key, index));
      return static_cast<total_type>(total) == total ? bytes_of(static_cast<total_type>(total)) : blob{};
    }
  });
}

blob table::no_sum(std::size_t key) const {
  return bytes_of(keys[key].type == scalar::int64 ? std::uint64_t{1} << 63U : ~std::uint64_t{0});
}

blob table::far_end(std::size_t key, bool minimum) const {
  bool const highest = minimum != keys[key].descending;
  if (keys[key].type == scalar::text) return blob(key_size(key));
  return with_type(keys[key].type, [&](auto zero) {
    using value_type = decltype(zero);
    if constexpr (is_float<value_type>) {
      std::uint64_t const sign = std::uint64_t{1} << (8 * sizeof zero - 1);
      return bytes_of(
          ((sign - 1) >> fraction_bits<value_type> << fraction_bits<value_type>) | (highest ? 0 : sign),
          sizeof zero);
    } else {
      return bytes_of(highest ? std::numeric_limits<value_type>::max()
                              : std::numeric_limits<value_type>::min());
    }
  });
}

}  // namespace muster::test
