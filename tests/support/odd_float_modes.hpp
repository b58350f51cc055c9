#pragma once

#include <cfenv>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace muster::test {

/// While it lives, this thread rounds upwards, flushes to zero, and reads subnormals as zero.
class odd_float_modes {
 public:
  odd_float_modes() {
    std::fegetenv(&before_);
    std::fesetround(FE_UPWARD);
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | 0x8040U);
#endif
  }
  odd_float_modes(odd_float_modes const&) = delete;
  odd_float_modes& operator=(odd_float_modes const&) = delete;
  ~odd_float_modes() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

}  // namespace muster::test
