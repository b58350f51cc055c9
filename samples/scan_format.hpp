// Recognises files that are not bare little-endian floats: other formats, text, and other kinds of number.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lidar {

/// As many whole values as `bytes` hold.
template <class Value>
std::vector<Value> read_as(std::string_view bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  return values;
}

template <class Value>
std::vector<Value> read_as_big_endian(std::string_view bytes) {
  std::vector<Value> values = read_as<Value>(bytes);
  for (Value& value : values) {
    char* const first = reinterpret_cast<char*>(&value);
    std::reverse(first, first + sizeof value);
  }
  return values;
}

/// The format whose header `bytes` begin with.
inline std::optional<std::string> other_format(std::string_view bytes) {
  using namespace std::string_view_literals;
  // Each signature covers a whole float, since the first three bytes of a coordinate can be anything.
  constexpr std::pair<std::string_view, char const*> signatures[] = {
      {"# .PCD", "a PCD file"},
      {"VERSION ", "a PCD file"},
      {"ply\n", "a PLY file"},
      {"ply\r", "a PLY file"},
      {"LASF", "a LAS or LAZ file"},
      {"ASTM-E57", "an E57 file"},
      {"\x93NUMPY", "a NumPy .npy file"},
      {"#ROSBAG", "a ROS bag"},
      {"\x89MCAP", "an MCAP file, such as a ROS 2 bag"},
      {"SQLite format", "an SQLite file, such as a ROS 2 bag"},
      {"PK\x03\x04", "a zip archive"},
      {"\x1f\x8b\x08\x00"sv, "a gzip file"},
      {"\x1f\x8b\x08\x08", "a gzip file"}};
  for (auto const& [signature, name] : signatures) {
    if (bytes.substr(0, signature.size()) == signature) return name;
  }
  return std::nullopt;
}

/// Text has no control codes. Nor may a few floats, so it must also be all ASCII, or mostly numerals.
template <class Character>
bool is_text(std::vector<Character> const& characters) {
  std::size_t ascii = 0;
  std::size_t numerals = 0;
  for (Character const code : characters) {
    if (code < ' ' && code != '\t' && code != '\n' && code != '\r') return false;
    if (code > '~') continue;
    ++ascii;
    if (std::strchr("0123456789+-.,; \t\n\r", code) != nullptr) ++numerals;
  }
  return ascii > 3 && (ascii == characters.size() || 2 * numerals > characters.size());
}

/// In UTF-8, or in UTF-16 of either byte order.
inline bool is_text(std::string_view bytes) {
  return is_text(read_as<std::uint8_t>(bytes)) || is_text(read_as<char16_t>(bytes)) ||
         is_text(read_as_big_endian<char16_t>(bytes));
}

/// Whether the first three of every `fields` values could be lengths, in any unit. Bits that were not written
/// as this type fall all over its range, so that a quarter or more are absurdly large or small.
template <class Real>
bool could_be_coordinates(std::vector<Real> const& values, std::size_t fields) {
  std::size_t measured = 0;
  std::size_t absurd = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Real const size = std::abs(values[i]);
    bool const no_return = size == 0 || !std::isfinite(size) || size == std::numeric_limits<Real>::max();
    if (i % fields >= 3 || no_return) continue;
    ++measured;
    // Wide enough for rounding residue, and for a timestamp in nanoseconds.
    if (size < 1e-18 || size > 1e19) ++absurd;
  }
  return absurd < 4 || absurd < measured / 10;
}

/// A double made from a float ends in 29 zero bits. Its halves often pass for floats: a zero and a length.
inline bool are_widened_floats(std::vector<std::uint64_t> const& doubles) {
  constexpr std::uint64_t padding = (1U << 29) - 1;
  auto const padded = [](std::uint64_t bits) { return (bits & padding) == 0; };
  auto const detailed = [](std::uint64_t bits) { return (bits >> 32 & padding) != 0; };
  return std::all_of(doubles.begin(), doubles.end(), padded) &&
         std::count_if(doubles.begin(), doubles.end(), detailed) >= 32;
}

/// What `bytes` seem to hold, if not floats with coordinates in the first three of every `fields`.
inline std::optional<std::string> other_numbers(std::string_view bytes, std::size_t fields) {
  if (are_widened_floats(read_as<std::uint64_t>(bytes))) return "doubles";
  if (could_be_coordinates(read_as<float>(bytes), fields)) return std::nullopt;
  if (could_be_coordinates(read_as<double>(bytes), 3)) return "doubles";
  // Two floats pass for a double, so floats are tried first.
  if (could_be_coordinates(read_as_big_endian<float>(bytes), 3)) return "big-endian floats";
  if (could_be_coordinates(read_as_big_endian<double>(bytes), 3)) return "big-endian doubles";
  return "integers or packed data";
}

}  // namespace lidar
