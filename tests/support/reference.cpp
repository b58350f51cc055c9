#include "support/reference.hpp"

#include <cstdlib>

namespace muster::test {
namespace {

/// Leaves each nibble in 0 to 15, and returns what is carried out: -1 for a negative number.
long long carry(std::vector<long long>& nibbles) {
  long long carried = 0;
  for (long long& nibble : nibbles) {
    long long const total = nibble + carried;
    nibble = (total % 16 + 16) % 16;
    carried = (total - nibble) / 16;
  }
  return carried;
}

}  // namespace

void big_sum::add(double value) {
  if (!std::isfinite(value)) {
    nonfinite_ += value;
    return;
  }
  int exponent = 0;
  auto whole = static_cast<long long>(std::ldexp(std::frexp(value, &exponent), 53));
  int const position = exponent - 53 - lowest_exponent;
  whole *= 1 << (position % 4);
  for (auto at = static_cast<std::size_t>(position / 4); whole != 0; whole /= 1 << 20, at += 5) {
    nibbles_[at] += whole % (1 << 20);
  }
}

std::string big_sum::text() const {
  if (std::isnan(nonfinite_)) return "nan";
  if (std::isinf(nonfinite_)) return nonfinite_ > 0 ? "inf" : "-inf";
  std::vector<long long> digits = nibbles_;
  bool const negative = carry(digits) < 0;
  if (negative) {
    for (long long& digit : digits) digit = -digit;
    carry(digits);
  }
  std::string hexadecimal = negative ? "-0x" : "0x";
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit)
    hexadecimal += "0123456789abcdef"[*digit];
  return hexadecimal + "p" + std::to_string(lowest_exponent);
}

float big_sum::to_float() const { return std::strtof(text().c_str(), nullptr); }

double big_sum::to_double() const { return std::strtod(text().c_str(), nullptr); }

}  // namespace muster::test
