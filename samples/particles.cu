// Particles bounce in a unit box. Each step moves them, sorts them by grid cell, and finds each cell's mass,
// the total energy and the fastest. The step is captured once as a CUDA graph and then replayed, with no word
// from the host.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include <muster/muster.hpp>

#include "cuda_support.hpp"

namespace {

using sample::check;
using sample::require;

constexpr std::uint32_t count = 1'000'003;
constexpr int steps = 100;
constexpr float step_seconds = 0.002F;
constexpr int axis_bits = 6;
constexpr std::size_t cell_count = std::size_t{1} << (3 * axis_bits);

struct particle {
  float3 position;
  float3 velocity;
  float mass;
  std::uint32_t id;
};

__host__ __device__ std::uint32_t cell_of(particle const& p) {
  constexpr float cells = 1 << axis_bits;
  auto const along = [](float x) { return static_cast<std::uint32_t>(fminf(x * cells, cells - 1)); };
  return (along(p.position.z) << axis_bits | along(p.position.y)) << axis_bits | along(p.position.x);
}

// Explicit fused operations round alike on the CPU and the GPU, so the checks below can ask for equality.
__host__ __device__ float speed_squared(particle const& p) {
  float3 const v = p.velocity;
  return fmaf(v.x, v.x, fmaf(v.y, v.y, v.z * v.z));
}

__host__ __device__ float energy_of(particle const& p) { return 0.5F * p.mass * speed_squared(p); }

__device__ void drift(float& position, float& velocity) {
  position += velocity * step_seconds;
  if (position >= 0 && position <= 1) return;
  position = position < 0 ? -position : 2 - position;
  velocity = -velocity;
}

// A wall changes only the sign of a velocity, so each particle keeps its energy to the last bit.
__global__ void advance(particle* particles) {
  std::uint32_t const i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  particle& p = particles[i];
  drift(p.position.x, p.velocity.x);
  drift(p.position.y, p.velocity.y);
  drift(p.position.z, p.velocity.z);
}

std::vector<particle> random_particles() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0, 1);
  std::normal_distribution<float> normal;
  std::vector<particle> particles(count);
  for (std::uint32_t id = 0; id < count; ++id) {
    particles[id] = {{unit(random), unit(random), unit(random)},
                     {normal(random), normal(random), normal(random)},
                     1 + unit(random),
                     id};
  }
  return particles;
}

template <class Work>
auto capture(cudaStream_t stream, Work const& work) {
  cudaGraph_t recorded = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  check(cudaStreamEndCapture(stream, &recorded));
  sample::owned<cudaGraph_t, cudaGraphDestroy> const graph(recorded);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph.get()));
  return sample::owned<cudaGraphExec_t, cudaGraphExecDestroy>(executable);
}

void simulate() {
  std::vector<particle> const start = random_particles();
  muster::device_array particles(start);
  muster::device_array<std::uint32_t> cell_starts(cell_count + 1);
  muster::device_array<float> cell_masses(cell_count);
  muster::device_array<muster::result<float>> energy(1);
  muster::device_array<muster::result<particle>> fastest(1);

  auto const cell = [] __host__ __device__(particle const& p) { return cell_of(p); };
  auto const kinetic = [] __host__ __device__(particle const& p) { return energy_of(p); };
  auto const speed = [] __host__ __device__(particle const& p) { return speed_squared(p); };
  auto const analyse = [&](muster::policy const& where) {
    muster::sort_by(where, particles, muster::low_bits(cell, 3 * axis_bits));
    muster::segment_offsets(where, particles, cell_starts, cell);
    muster::segmented_sum(where, particles, muster::segments(cell_starts), cell_masses, &particle::mass);
    muster::sum_into(where, particles, energy, kinetic);
    muster::max_by_into(where, particles, fastest, speed);
  };

  // With a workspace, the graph holds no allocation.
  muster::workspace scratch(muster::scratch_bytes(analyse));
  sample::stream const stream = sample::make_stream();
  auto const step = capture(stream.get(), [&] {
    advance<<<sample::blocks_for(count), sample::block_threads, 0, stream.get()>>>(particles.data());
    check(cudaGetLastError());
    analyse(muster::on(stream).with(scratch));
  });
  double const seconds = sample::gpu_seconds(stream.get(), [&] {
    for (int i = 0; i < steps; ++i) check(cudaGraphLaunch(step.get(), stream.get()));
  });

  std::vector<particle> const end = particles.to_vector();
  float const total = energy.to_vector()[0].value;
  particle const winner = fastest.to_vector()[0].value;
  std::printf("%u particles, %d steps, %.3f ms a step\n", count, steps, 1e3 * seconds / steps);
  std::printf("energy %.9g; the fastest is number %u, at %g\n", total, winner.id, std::sqrt(speed(winner)));

  auto const by = [](auto key) {
    return [key](particle const& a, particle const& b) { return key(a) < key(b); };
  };
  std::vector<bool> seen(count);
  double expected = 0;
  std::vector<double> masses(cell_count);
  for (particle const& p : end) seen.at(p.id) = true, masses.at(cell_of(p)) += p.mass;
  for (particle const& p : start) expected += energy_of(p);
  require(std::count(seen.begin(), seen.end(), true) == count, "no particle is lost");
  require(std::is_sorted(end.begin(), end.end(), by(cell_of)), "the particles are in cell order");
  require(cell_masses.to_vector() == std::vector<float>(masses.begin(), masses.end()),
          "each cell has the mass of its particles");
  require(std::abs(total - expected) <= 0x1p-23 * expected, "the energy is that of a plain loop in double");
  require(total == muster::sum(start, kinetic), "reordering leaves every bit of the energy as it was");
  require(winner.id == std::max_element(start.begin(), start.end(), by(speed_squared))->id,
          "the fastest at the start is still the fastest");
}

}  // namespace

int main() { return sample::run_on_gpu("particles", simulate); }
