// Succeeds if an exception crosses from the installed library, which needs no GPU.
#include <cstddef>
#include <stdexcept>

#include <muster/handwritten.hpp>

int main() {
  try {
    muster::handwritten::sort_scratch const too_large(std::size_t{1} << 32U);
  } catch (std::invalid_argument const&) {
    return 0;
  }
  return 1;
}
