// Highway includes this once for each instruction set, with a namespace and an attribute for that set.
#include <hwy/ops/set_macros-inl.h>

namespace muster::cpu_backend::HWY_NAMESPACE {

template <class Loop>
HWY_ATTR __attribute__((flatten, noinline)) auto run(Loop const& original) {
  Loop const loop = original;
  return loop();
}

}  // namespace muster::cpu_backend::HWY_NAMESPACE
