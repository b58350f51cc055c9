// The loop in which kernels read a tile. It is here because a key function's kernel needs it too.
#pragma once

#include <cstdint>

#ifdef __CUDACC__

namespace muster::detail {

/// When a thread issues its next loads.
enum class refill : std::uint8_t {
  per_batch,  ///< Once it has used them all. That takes the fewest instructions.
  per_load,   ///< As it uses each. That keeps the memory busy through a long read.
};

struct do_nothing {
  __device__ void operator()() const {}
};

/// `Threads` neighbours, of which this is number `thread`, call `use(load(i), i)` for each `i` below `count`,
/// which is below 2^31. Each takes its own in rising order, with up to `InFlight` loads under way: the
/// compiler would not move a load past a store, as the arrays might overlap. `meanwhile` runs once, while
/// the first loads are under way.
template <unsigned Threads, unsigned InFlight, refill Refill = refill::per_batch, class Load, class Use,
          class Meanwhile = do_nothing>
__device__ __forceinline__ void pipelined_loop(unsigned thread, unsigned count, Load load, Use use,
                                               Meanwhile meanwhile = {}) {
  constexpr unsigned step = Threads * InFlight;
  decltype(load(0U)) loaded[InFlight] = {};
  auto const load_batch = [&](unsigned first) {
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      if (unsigned const i = first + k * Threads; i < count) loaded[k] = load(i);
    }
  };
  if (Refill == refill::per_load) load_batch(thread);
  unsigned first = thread;
#pragma unroll 1
  do {
    if (Refill == refill::per_batch) load_batch(first);
    if (first == thread) meanwhile();
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) {
      if (unsigned const i = first + k * Threads; i < count) {
        auto const arrived = loaded[k];
        if (Refill == refill::per_load && i + step < count) loaded[k] = load(i + step);
        use(arrived, i);
      } else if (Refill == refill::per_load) {
        return;
      }
    }
    first += step;
  } while (first < count);
}

}  // namespace muster::detail

#endif
