// The GPU's memory and clock. Everything runs on the default stream.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include <muster/handwritten.hpp>
#include <muster/muster.hpp>

#include "../cuda_support.hpp"
#include "../measure.hpp"
#include "contest.hpp"

namespace compare {

using sample::check;

inline int gpu_attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

/// Evicts the input from L2 by reading something else, which leaves no dirty lines to write back.
class cache_flusher {
 public:
  void flush() {
    muster::handwritten::sum_in_one_pass({filler_.data(), filler_.size()}, total_.data(), scratch_, nullptr);
  }

 private:
  muster::device_array<float> const filler_{static_cast<std::size_t>(gpu_attribute(cudaDevAttrL2CacheSize))};
  muster::device_array<float> total_{1};
  muster::handwritten::reduction_scratch scratch_{filler_.size()};
};

/// Page-locked host memory, from which transfers are at their fastest.
template <class T>
using pinned = sample::owned<T*, cudaFreeHost>;

template <class T>
pinned<T> make_pinned(std::size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  return pinned<T>(static_cast<T*>(memory));
}

template <class Input, class Output>
class gpu_bench {
 public:
  gpu_bench(std::size_t inputs, std::size_t outputs)
      : input_(inputs),
        output_(outputs),
        host_input_(make_pinned<Input>(inputs)),
        host_output_(make_pinned<Output>(outputs)) {}

  [[nodiscard]] static std::string name() { return muster::gpu_name(); }

  /// What the memory bus can carry: its width, twice a clock.
  [[nodiscard]] static std::optional<double> peak_bytes_per_second() {
    return 2e3 * gpu_attribute(cudaDevAttrMemoryClockRate) * gpu_attribute(cudaDevAttrGlobalMemoryBusWidth) /
           8;
  }

  void load(std::vector<Input> const& input) {
    std::copy(input.begin(), input.end(), host_input_.get());
    copy_input(input_.data(), host_input_.get());
    check(cudaDeviceSynchronize());
  }

  Output const* answer_of(method<Input, Output> const& entrant) {
    std::memset(host_output_.get(), poison, output_bytes());
    check(cudaMemset(output_.data(), poison, output_bytes()));
    run_with_transfers(entrant);
    check(cudaDeviceSynchronize());
    return host_output_.get();
  }

  timing time(method<Input, Output> const& entrant) {
    auto const alone = [&] {
      if (entrant.use == output_use::in_place) copy_input(output_.data(), input_.data());
      cache_.flush();
      return sample::gpu_seconds(nullptr, [&] { run(entrant); });
    };
    auto const round_trip = [&] {
      return sample::gpu_seconds(nullptr, [&] { run_with_transfers(entrant); });
    };
    return {entrant.run ? std::optional(sample::median_seconds(alone)) : std::nullopt,
            sample::median_seconds(round_trip)};
  }

 private:
  [[nodiscard]] std::size_t output_bytes() const { return output_.size() * sizeof(Output); }

  void copy_input(void* to, Input const* from) const {
    check(cudaMemcpyAsync(to, from, input_.size() * sizeof(Input), cudaMemcpyDefault));
  }

  void run(method<Input, Output> const& entrant) {
    entrant.run({input_.data(), input_.size()},
                entrant.use == output_use::on_host ? host_output_.get() : output_.data());
  }

  void run_with_transfers(method<Input, Output> const& entrant) {
    if (entrant.use == output_use::in_place) {
      copy_input(output_.data(), host_input_.get());
    } else {
      copy_input(input_.data(), host_input_.get());
    }
    if (entrant.run) run(entrant);
    if (entrant.use == output_use::on_host) return;
    check(cudaMemcpyAsync(host_output_.get(), output_.data(), output_bytes(), cudaMemcpyDefault));
  }

  muster::device_array<Input> input_;
  muster::device_array<Output> output_;
  pinned<Input> host_input_;
  pinned<Output> host_output_;
  cache_flusher cache_;
};

}  // namespace compare
