// Exact sums of segments. An exact accumulator for each would be too large to pass between lanes. So floats
// are added twice, rounding down and rounding up, which brackets the true sum whatever the order. Nearly
// always both ends round to one float, which is then the answer. The few segments for which they do not are
// marked, and summed again exactly.
#include <cstdint>

#include "core/fixed_point.hpp"
#include "gpu/block/readers.cuh"
#include "gpu/block/superaccumulator.cuh"
#include "gpu/segmented/reduce.cuh"

namespace muster::gpu_backend {
namespace {

template <class Format>
struct summer {
  using total_format = core::total_format<typename Format::total>;
  using total_bits = typename total_format::bits;
  /// A signalling NaN, which no sum is.
  [[nodiscard]] __device__ static total_bits inexact_mark() { return total_format::infinity | 1U; }

  core::column values;
  std::byte* output;
  segment_verdict* verdict;
  finding_sink findings;

  [[nodiscard]] __device__ typename Format::bits load(std::size_t index) const {
    return core::load_aligned<typename Format::bits>(values.at(index));
  }

  __device__ void write_if_equal(std::size_t segment, total_bits low, total_bits high) const {
    auto const canonical = [](total_bits bits) { return bits == total_format::sign ? 0 : bits; };
    bool const is_exact = canonical(low) == canonical(high);
    reinterpret_cast<total_bits*>(output)[segment] = is_exact ? canonical(low) : inexact_mark();
    if (!is_exact) verdict->uncertain = 1;
  }
};

/// Makes a reducer of a summer that has a `state`, which starts as zero, and `add(state, bits)`.
template <class Summer>
struct summing : Summer {
  using state = typename Summer::state;
  using bits = decltype(std::declval<Summer>().load(0));

  struct running {
    state sum{};

    [[nodiscard]] __device__ static bits load(std::byte const* address) {
      return core::load_aligned<bits>(address);
    }
    __device__ void add(bits value, unsigned /*distance*/) { Summer::add(sum, value); }
    [[nodiscard]] __device__ state finish() const { return sum; }
  };

  [[nodiscard]] __device__ static state nothing() { return {}; }
  [[nodiscard]] __device__ static running start(std::size_t /*index*/) { return {}; }
};

struct bracket {
  double low = 0;
  double high = 0;

  __device__ bracket operator+(bracket const& other) const {
    return {__dadd_rd(low, other.low), __dadd_ru(high, other.high)};
  }
};

/// Floats of up to 32 bits. The conversions are written out so that no compiler flag can make them flush
/// subnormals.
template <class Format>
struct narrow_summer : summer<Format> {
  using state = bracket;

  [[nodiscard]] __device__ static state combine(state const& a, state const& b) { return a + b; }

  __device__ static void add(state& sum, typename Format::bits bits) {
    double value = 0;
    if constexpr (std::is_same_v<Format, core::float16_format>) {
      asm("cvt.f64.f16 %0, %1;" : "=d"(value) : "h"(bits));
    } else {
      asm("cvt.f64.f32 %0, %1;"
          : "=d"(value)
          : "f"(__uint_as_float(std::uint32_t{bits} << (32 - 8 * sizeof bits))));
    }
    sum = sum + bracket{value, value};
  }

  __device__ void write(std::size_t segment, state const& sum) const {
    auto const rounded = [](double end) {
      float nearest = 0;
      asm("cvt.rn.f32.f64 %0, %1;" : "=f"(nearest) : "d"(end));
      return isnan(end) ? core::float32_format::quiet_nan : __float_as_uint(nearest);
    };
    this->write_if_equal(segment, rounded(sum.low), rounded(sum.high));
  }
};

/// Doubles have no wider type, so what is bracketed is the error of their rounded sum, which Knuth's two-sum
/// finds.
struct double_summer : summer<core::float64_format> {
  struct state {
    double sum = 0;
    bracket error;
  };

  __device__ static void add_value(state& to, double value) {
    double const sum = __dadd_rn(to.sum, value);
    double const taken = __dsub_rn(sum, to.sum);
    double const lost = __dadd_rn(__dsub_rn(to.sum, __dsub_rn(sum, taken)), __dsub_rn(value, taken));
    to = {sum, to.error + bracket{lost, lost}};
  }
  __device__ static void add(state& to, std::uint64_t bits) {
    add_value(to, cuda::std::bit_cast<double>(bits));
  }

  [[nodiscard]] __device__ static state combine(state const& a, state const& b) {
    state both{a.sum, a.error + b.error};
    add_value(both, b.sum);
    return both;
  }

  __device__ void write(std::size_t segment, state const& total) const {
    auto const rounded = [&](double error) {
      return cuda::std::bit_cast<std::uint64_t>(__dadd_rn(total.sum, error));
    };
    // An infinity or a NaN leaves the error unknown, and may be no more than an overflow on the way.
    bool const is_known = isfinite(total.error.low) && isfinite(total.error.high);
    write_if_equal(segment, is_known ? rounded(total.error.low) : 0,
                   is_known ? rounded(total.error.high) : 1);
  }
};

template <class Format>
struct integer_summer : summer<Format> {
  struct state {
    __int128 sum;
  };

  [[nodiscard]] __device__ static state combine(state const& a, state const& b) { return {a.sum + b.sum}; }
  __device__ static void add(state& to, typename Format::bits bits) {
    to.sum += static_cast<typename Format::integer>(bits);
  }

  __device__ void write(std::size_t segment, state const& total) const {
    using written = typename Format::total;
    bool const fits = static_cast<written>(total.sum) == total.sum;
    reinterpret_cast<written*>(this->output)[segment] =
        fits ? static_cast<written>(total.sum) : no_sum<written>;
    if (!fits) this->findings.raise(this->verdict->overflow, core::finding::overflow);
  }
};

/// Sums the marked segments exactly: a short one by the thread that finds it, and a long one by its block.
/// Neighbours go to different blocks, since one marked segment suggests more.
template <class Format>
__global__ void __launch_bounds__(reduce_threads)
    resum_exactly(previous_kernel const previous, __grid_constant__ device_segments const segments,
                  summer<Format> const task) {
  using total = core::fixed_point<typename Format::total>;
  constexpr std::size_t most_for_one = 256;
  __shared__ typename float_accumulator<Format>::storage storage;
  __shared__ std::int64_t words[total::word_count];
  __shared__ std::int64_t piece[total::word_count];
  __shared__ std::size_t listed[reduce_threads];
  __shared__ unsigned listed_count;
  previous.await();
  if (segments.verdict->uncertain == 0) return;
  core::segment_table const& table = segments.table;

  for (std::size_t base = blockIdx.x; base < table.count.get(); base += grid_threads()) {
    if (threadIdx.x == 0) listed_count = 0;
    __syncthreads();
    std::size_t const mine = base + std::size_t{threadIdx.x} * gridDim.x;
    if (mine < table.count.get() && reinterpret_cast<typename summer<Format>::total_bits const*>(
                                        task.output)[mine] == task.inexact_mark()) {
      if (table[mine + 1] - table[mine] > most_for_one) {
        listed[atomicAdd(&listed_count, 1)] = mine;
      } else {
        std::int64_t own[total::word_count] = {};
        core::add_directly<Format>(
            [&](auto add) {
              for (std::size_t i = table[mine]; i < table[mine + 1]; ++i) add(task.load(i));
            },
            total(own));
        core::store_sum(total(own), task.output, mine);
      }
    }
    __syncthreads();
    for (unsigned turn = 0; turn < listed_count; ++turn) {
      std::size_t const segment = listed[turn];
      if (threadIdx.x < total::word_count) words[threadIdx.x] = 0;
      for (std::size_t first = table[segment]; first < table[segment + 1]; first += largest_share) {
        float_accumulator<Format> accumulator;
        accumulator.start(storage);
        __syncthreads();
        stride_over<8>(
            static_cast<unsigned>(::min(table[segment + 1] - first, std::size_t{largest_share})),
            [&](unsigned i) { return task.load(first + i); },
            [&](typename Format::bits bits, unsigned /*position*/) { accumulator.add(bits); });
        if (std::int64_t const word = accumulator.finish(); threadIdx.x < total::word_count)
          piece[threadIdx.x] = word;
        __syncthreads();
        if (threadIdx.x == 0) total(words).merge(piece);
      }
      if (threadIdx.x == 0) core::store_sum(total(words), task.output, segment);
      __syncthreads();
    }
    __syncthreads();
  }
}

}  // namespace

void sum_segments(job& work, device_segments const& segments, core::scalar type, core::column values,
                  core::column output) {
  core::with_format(type, [&](auto format) {
    using layout = decltype(format);
    summer<layout> const task{values, output.first, segments.verdict, segments.findings};
    if constexpr (layout::is_float) {
      run_reducer(work, segments,
                  summing<std::conditional_t<sizeof(typename layout::bits) == 8, double_summer,
                                             narrow_summer<layout>>>{{task}});
      std::size_t const blocks = std::min<std::size_t>(
          segments.table.count.capacity, reduce_blocks_per_multiprocessor * work.tuned().multiprocessors);
      launch(work, resum_exactly<layout>, {blocks, reduce_threads}, segments, task);
    } else {
      run_reducer(work, segments, summing<integer_summer<layout>>{{task}});
    }
  });
}

}  // namespace muster::gpu_backend
