// Finds a tone buried in noise: cuFFT, then the argmax of the magnitude on the same stream. The spectrum
// never leaves the GPU, and the host waits once.
#include <cufft.h>

#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "cuda_support.hpp"

namespace {

using sample::require;

constexpr int length = 1 << 20;
constexpr int tone_bin = 123'457;
constexpr double tone_amplitude = 0.05;  // the noise has a standard deviation of 1

void check(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT error " + std::to_string(status));
}

class fft_plan {
 public:
  fft_plan() { check(cufftPlan1d(&handle_, length, CUFFT_R2C, 1)); }
  fft_plan(fft_plan const&) = delete;
  fft_plan& operator=(fft_plan const&) = delete;
  ~fft_plan() { static_cast<void>(cufftDestroy(handle_)); }

  [[nodiscard]] cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

double phase_at(int time) { return 2 * M_PI * tone_bin * time / length; }

std::vector<float> noisy_tone() {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  std::vector<float> signal(length);
  for (int time = 0; time < length; ++time) {
    signal[time] = static_cast<float>(tone_amplitude * std::sin(phase_at(time)) + noise(random));
  }
  return signal;
}

/// One bin of the transform, from its definition.
double magnitude_at_tone(std::vector<float> const& signal) {
  double real = 0;
  double imaginary = 0;
  for (int time = 0; time < length; ++time) {
    real += signal[time] * std::cos(phase_at(time));
    imaginary -= signal[time] * std::sin(phase_at(time));
  }
  return std::hypot(real, imaginary);
}

void find_tone() {
  std::vector<float> const samples = noisy_tone();
  muster::device_array signal(samples);
  muster::device_array<cufftComplex> spectrum(length / 2 + 1);
  sample::stream const stream = sample::make_stream();
  fft_plan const plan;

  check(cufftSetStream(plan.get(), stream.get()));
  check(cufftExecR2C(plan.get(), signal.data(), spectrum.data()));
  auto const magnitude = [] __host__ __device__(cufftComplex const& bin) { return hypotf(bin.x, bin.y); };
  auto const peak = muster::argmax(muster::on(stream), spectrum, magnitude).value();

  std::printf("the peak is in bin %zu, with amplitude %.4f\n", peak.index, 2 * peak.value / length);
  require(peak.index == tone_bin, "the peak is at the tone");
  require(std::abs(peak.value / magnitude_at_tone(samples) - 1) <= 1e-4,
          "its height is the direct transform's");
}

}  // namespace

int main() { return sample::run_on_gpu("spectrum_peak", find_tone); }
