// A few calls with C linkage, for Python.
#include <cstddef>
#include <cstdint>

#include <muster/muster.hpp>

namespace {

muster::policy where(bool on_gpu) { return on_gpu ? muster::gpu : muster::cpu; }

}  // namespace

extern "C" {

bool has_gpu() { return muster::gpu_available(); }

void sum_floats(bool on_gpu, float const* values, std::size_t count, float* whole, float* as_segment) {
  *whole = muster::sum(where(on_gpu), muster::span(values, count));
  muster::segmented_sum(where(on_gpu), muster::span(values, count), muster::rows(count),
                        muster::span(as_segment, 1));
}

void sum_doubles(bool on_gpu, double const* values, std::size_t count, double* whole, double* as_segment) {
  *whole = muster::sum(where(on_gpu), muster::span(values, count));
  muster::segmented_sum(where(on_gpu), muster::span(values, count), muster::rows(count),
                        muster::span(as_segment, 1));
}

void order_floats(bool on_gpu, float const* values, std::size_t count, std::int64_t* order,
                  std::size_t* extremes, float* best, std::size_t k) {
  muster::span const input(values, count);
  muster::argsort(where(on_gpu), input, muster::span(order, count));
  extremes[0] = muster::argmin(where(on_gpu), input)->index;
  extremes[1] = muster::argmax(where(on_gpu), input)->index;
  muster::top_k(where(on_gpu), input, muster::span(best, k));
}
}
