#pragma once

#ifdef __SSE2_MATH__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace muster::cpu_backend {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. The caller then has its
/// own modes and flags again. A compiler may move arithmetic past it, but not a call of `vectorised` that
/// stores.
class default_float_modes {
 public:
  default_float_modes(default_float_modes const&) = delete;
  default_float_modes& operator=(default_float_modes const&) = delete;

#ifdef __SSE2_MATH__
  // The standard's functions also save the x87 unit, which takes longer than hundreds of sums.
  default_float_modes() {
    if ((callers_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }
  ~default_float_modes() {
    if (_mm_getcsr() != callers_) _mm_setcsr(callers_);
  }

 private:
  unsigned callers_ = _mm_getcsr();
#else
  default_float_modes() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~default_float_modes() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
#endif
};

}  // namespace muster::cpu_backend
