// Comes between the library and CUDA.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace muster::test {

/// These functions take only integers and pointers, and no more than this many words of them. So one
/// signature passes on the arguments of all.
using word = std::uintptr_t;
using arguments = std::array<word, 8>;
using cuda_function = int(word, word, word, word, word, word, word, word);

/// While it lives, `answer(name, arguments)` sees each call first, and may return a status in its place.
class interception {
 public:
  using answerer = std::function<std::optional<int>(std::string_view, arguments const&)>;

  explicit interception(answerer answer);
  interception(interception const&) = delete;
  interception& operator=(interception const&) = delete;
  ~interception();
};

int intercept(std::string_view name, cuda_function* real, arguments const& given);

}  // namespace muster::test

#define MUSTER_WRAP(name)                                                                        \
  namespace muster::test {                                                                       \
  extern "C" cuda_function __real_##name;                                                        \
  extern "C" int __wrap_##name(word a, word b, word c, word d, word e, word f, word g, word h) { \
    return intercept(#name, __real_##name, {a, b, c, d, e, f, g, h});                            \
  }                                                                                              \
  }
