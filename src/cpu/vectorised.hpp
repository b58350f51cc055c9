// Run-time dispatch of plain loops, which the compiler vectorises once for each instruction set.
#pragma once

#ifdef MUSTER_WITH_HIGHWAY
#include <atomic>
#include <cstdint>

// The other sets add no instruction that these loops use.
#define HWY_DISABLED_TARGETS ~(HWY_AVX3 | HWY_AVX2 | HWY_SVE | HWY_NEON | HWY_EMU128 | HWY_SCALAR)
#define HWY_TARGET_INCLUDE "cpu/for_each_target.hpp"
#include <hwy/foreach_target.h>
#include <hwy/targets.h>

#include "cpu/for_each_target.hpp"
#endif

namespace muster::cpu_backend {

#ifdef MUSTER_WITH_HIGHWAY

/// Highway asks the processor each time, which a virtual machine makes slow.
inline std::int64_t supported_targets() {
  static std::atomic<std::int64_t> targets{0};
  if (targets == 0) targets = hwy::SupportedTargets();
  return targets;
}

/// Returns `loop()`, compiled with all that it calls for the widest vectors of this processor. It should
/// capture by value, so that no store can change what it holds.
template <class Loop>
auto vectorised(Loop const& loop) {
  [[maybe_unused]] std::int64_t const targets = supported_targets();
#if HWY_TARGETS & HWY_AVX3
  if ((targets & HWY_AVX3) != 0) return N_AVX3::run(loop);
#endif
#if HWY_TARGETS & HWY_AVX2
  if ((targets & HWY_AVX2) != 0) return N_AVX2::run(loop);
#endif
#if HWY_TARGETS & HWY_SVE
  if ((targets & HWY_SVE) != 0) return N_SVE::run(loop);
#endif
  return HWY_NAMESPACE::run(loop);
}

#else

// Without Highway, only GCC can make versions of a template.
template <class Loop>
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif
[[gnu::flatten, gnu::noinline]] static auto vectorised(Loop loop) -> decltype(loop()) {
  return loop();
}

#endif

}  // namespace muster::cpu_backend
