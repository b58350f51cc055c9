#pragma once

#include <charconv>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace sample {

/// A number such as "1000" or "2^20", from 1 to `most`.
inline std::size_t parse_count(std::string const& word, std::size_t most) {
  bool const power = word.rfind("2^", 0) == 0;
  char const* const end = word.data() + word.size();
  std::size_t count = 0;
  auto const [stop, error] = std::from_chars(word.data() + (power ? 2 : 0), end, count);
  if (power) count = count < 64 ? std::size_t{1} << count : 0;
  if (error != std::errc{} || stop != end || count == 0 || count > most) {
    throw std::runtime_error("'" + word + "' is not a count from 1 to " + std::to_string(most));
  }
  return count;
}

}  // namespace sample
