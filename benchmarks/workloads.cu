// Sorts as applications meet them. Both sides are told how many bits their keys have.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <cstdlib>
#include <cuda/std/bit>
#include <cuda/std/tuple>
#include <random>
#include <string>
#include <vector>

#include "contest.hpp"
#include "kitti_file.hpp"
#include "sort_fixture.hpp"
#include "sort_recipe.cuh"

namespace bench {
namespace {

template <class KeyOf>
struct by_key {
  template <class Record>
  __device__ bool operator()(Record const& a, Record const& b) const {
    return KeyOf{}(a) < KeyOf{}(b);
  }
};

/// A contest on `count` records from `make(i)`. The peers sort by the low `bits` bits of `KeyOf`, and, if a
/// decomposer is given, also by CUB's radix sort of the records.
template <class Record, class KeyOf, class Make, class Sort, class... Decomposer>
void hold_workload(referee const& hold, std::size_t count, int bits, Make make, Sort sort,
                   Decomposer... decomposer) {
  buffer<Record> const input(count);
  buffer<Record> const records(count);
  buffer<char> const storage(peer_scratch_bytes(count, sizeof(Record)));
  peer_scratch scratch{storage.data(), storage.size()};
  thrust::tabulate(thrust::device, input.data(), input.data() + count, make);

  auto const reset = [&] {
    check(cudaMemcpyAsync(records.data(), input.data(), count * sizeof(Record), cudaMemcpyDefault));
  };
  auto const gather = [&] { recipe_sort(records.data(), count, KeyOf{}, scratch, bits); };
  reset();
  gather();
  std::uint64_t const expected = fingerprint(records.data(), count * sizeof(Record));
  auto const is_right = [&] { return fingerprint(records.data(), count * sizeof(Record)) == expected; };

  contest game{clock_kind::device,
               2 * count * sizeof(Record),
               reset,
               {"muster", [&] { sort(records); }, is_right},
               {{"CUB + gather", gather, is_right}}};
  if constexpr (sizeof...(Decomposer) > 0) {
    game.peers.push_back({"CUB radix",
                          [&] { recipe_radix(records.data(), count, scratch, decomposer..., 0, bits); },
                          is_right});
    game.peers.push_back({"Thrust",
                          [&] {
                            thrust::stable_sort(thrust::cuda::par_nosync(scratch), records.data(),
                                                records.data() + count, by_key<KeyOf>{});
                          },
                          is_right});
  }
  hold(game);
}

// Gaussian splats: 8,160 screen tiles with log-normal loads, depths log-uniform in 0.2 to 100, and 30%
// culled.

constexpr std::uint32_t screen_tiles = 8160;

struct splat_entry {
  std::uint32_t tile;
  float depth;
  std::uint32_t splat;
};

struct splat {
  float position[3];
  float appearance[59];
};

__device__ float splat_depth(std::uint64_t random) {
  return 0.2F * powf(500, static_cast<float>(unit_interval(random)));
}

struct make_splat_entry {
  double const* cumulative_loads;

  __device__ splat_entry operator()(std::size_t i) const {
    auto const number = static_cast<std::uint32_t>(i);
    if (scramble(3 * i) % 10 < 3) return {screen_tiles, 0, number};
    double const load = unit_interval(scramble(3 * i + 1)) * cumulative_loads[screen_tiles - 1];
    std::uint32_t tile = 0;
    for (std::uint32_t step = 4096; step > 0; step /= 2) {
      if (tile + step < screen_tiles && cumulative_loads[tile + step - 1] < load) tile += step;
    }
    return {tile, splat_depth(scramble(3 * i + 2)), number};
  }
};

struct tile_and_depth {
  __host__ __device__ std::uint64_t operator()(splat_entry const& entry) const {
    return std::uint64_t{entry.tile} << 32U | cuda::std::bit_cast<std::uint32_t>(entry.depth);
  }
};

struct decompose_entry {
  __host__ __device__ cuda::std::tuple<std::uint32_t&, float&> operator()(splat_entry& entry) const {
    return {entry.tile, entry.depth};
  }
};

struct make_splat {
  __device__ splat operator()(std::size_t i) const {
    bool const culled = scramble(2 * i) % 10 < 3;
    return {{0, 0, culled ? 0 : splat_depth(scramble(2 * i + 1))}, {static_cast<float>(i)}};
  }
};

template <int Sign>
struct view_depth {
  __host__ __device__ float operator()(splat const& s) const {
    return Sign * (s.position[0] / 2 + s.position[1] / 4 + s.position[2]);
  }
};

void add_splats() {
  for (std::size_t const count : {2'000'000, 20'000'000}) {
    add_contest("splats", "12B/" + count_name(count), [=](referee const& hold) {
      std::mt19937_64 random(1);
      std::lognormal_distribution<double> load;
      std::vector<double> cumulative(screen_tiles);
      double total = 0;
      for (double& sum : cumulative) sum = total += load(random);
      muster::device_array const loads(cumulative);
      auto const sort = [](auto const& records) {
        muster::sort_by(muster::on(nullptr), records, muster::low_bits(&splat_entry::tile, 13),
                        &splat_entry::depth);
      };
      hold_workload<splat_entry, tile_and_depth>(hold, count, 45, make_splat_entry{loads.data()}, sort,
                                                 decompose_entry{});
    });
  }
  add_contest("splats", "248B/6000000", [](referee const& hold) {
    hold_workload<splat, view_depth<-1>>(hold, 6'000'000, 32, make_splat{}, [](auto const& records) {
      muster::sort_by(muster::on(nullptr), records, muster::descending(muster::device_key(view_depth<1>{})));
    });
  });
}

// Particle-in-cell: a grid of 128^3 cells.

struct alignas(16) particle {
  double position[3];
  double velocity[3];
  double weight;
  std::uint64_t id;
};

struct cell_of {
  __host__ __device__ std::uint32_t operator()(particle const& p) const {
    auto const whole = [&](int axis) { return static_cast<std::uint32_t>(p.position[axis]); };
    return (whole(2) * 128 + whole(1)) * 128 + whole(0);
  }
};

constexpr std::array particle_inputs{"5%_moved", "shuffled", "crowded"};

struct make_particle {
  std::size_t count;
  std::size_t input;

  __device__ particle operator()(std::size_t i) const {
    constexpr std::uint64_t cells = 1U << 21U;
    std::uint64_t const chance = scramble(2 * i);
    std::uint64_t const random = scramble(2 * i + 1);
    std::uint64_t cell = random % cells;
    if (input == 0) {
      std::uint64_t const step = std::uint64_t{1} << (7 * (random % 3));
      cell = (i * cells / count + (chance % 20 != 0 ? 0 : random >> 63U != 0 ? step : cells - step)) % cells;
    }
    if (input == 2 && chance % 10 != 0) cell = scramble(random % (cells / 100)) % cells;
    auto const middle = [](std::uint64_t index) { return static_cast<double>(index % 128) + 0.5; };
    return {{middle(cell), middle(cell / 128), middle(cell / 128 / 128)}, {}, 1, i};
  }
};

void add_particles() {
  for (std::size_t const count : {17'000'000, 67'000'000}) {
    for (std::size_t input = 0; input < particle_inputs.size(); ++input) {
      add_contest("particles", count_name(count) + "/" + particle_inputs.at(input), [=](referee const& hold) {
        hold_workload<particle, cell_of>(
            hold, count, 21, make_particle{count, input}, [](auto const& records) {
              muster::sort_by(muster::on(nullptr), records,
                              muster::low_bits(muster::device_key(cell_of{}), 21));
            });
      });
    }
  }
}

// BVH build: 28-byte leaves by Morton code. A 63-bit code is kept as two words, since the record is aligned
// to four bytes.

struct leaf {
  float bounds[5];
  std::uint32_t low;
  std::uint32_t high;
};

template <int Bits>
struct morton_code {
  __host__ __device__ auto operator()(leaf const& item) const {
    if constexpr (Bits > 32) {
      return std::uint64_t{item.high} << 32U | item.low;
    } else {
      return item.low;
    }
  }
};

struct decompose_leaf {
  __host__ __device__ cuda::std::tuple<std::uint32_t&, std::uint32_t&> operator()(leaf& item) const {
    return {item.high, item.low};
  }
};

constexpr std::array leaf_inputs{"uniform", "64%_shared", "hot_spot"};

struct make_leaf {
  std::size_t count;
  std::size_t input;
  int bits;

  __device__ leaf operator()(std::size_t i) const {
    std::uint64_t source = scramble(i);
    if (input == 1) source %= count;  // n draws from n codes leave 1/e of them unshared
    if (input == 2 && source % count < ::min(std::size_t{500'000}, count / 2)) source = 0;
    std::uint64_t const code = scramble(~source) >> (64 - bits);
    return {
        {static_cast<float>(i)}, static_cast<std::uint32_t>(code), static_cast<std::uint32_t>(code >> 32U)};
  }
};

template <int Bits>
void add_leaves() {
  auto const sort = [](auto const& records) {
    if constexpr (Bits > 32) {
      muster::sort_by(muster::on(nullptr), records, muster::low_bits(&leaf::high, Bits - 32), &leaf::low);
    } else {
      muster::sort_by(muster::on(nullptr), records, muster::low_bits(&leaf::low, Bits));
    }
  };
  for (std::size_t const count : {10'000, 1'000'000, 37'000'000}) {
    for (std::size_t input = 0; input < leaf_inputs.size(); ++input) {
      add_contest(class_of("bvh", count),
                  std::to_string(Bits) + "_bits/" + count_name(count) + "/" + leaf_inputs.at(input),
                  [=](referee const& hold) {
                    hold_workload<leaf, morton_code<Bits>>(hold, count, Bits, make_leaf{count, input, Bits},
                                                           sort, decompose_leaf{});
                  });
    }
  }
}

/// The points of the KITTI file that MUSTER_BENCHMARK_SCAN names, with the key moved to the end, where the
/// peers expect it.
void add_scan(char const* path) {
  for (auto const& [name, key] :
       {std::pair{"by_z", &kitti::point::z}, {"by_reflectance", &kitti::point::reflectance}}) {
    add_contest("scan", name, [path, member = key](referee const& hold) {
      std::vector<kitti::point> points = kitti::read(path);
      for (kitti::point& point : points) std::swap(point.*member, point.reflectance);
      auto const fill = [&](auto* input) {
        check(cudaMemcpy(input, points.data(), points.size() * sizeof points[0], cudaMemcpyDefault));
      };
      hold(sort_fixture<float, sizeof(kitti::point)>(points.size(), fill).in_place());
    });
  }
}

}  // namespace

void add_workload_contests() {
  add_splats();
  add_particles();
  add_leaves<30>();
  add_leaves<63>();
  if (char const* const path = std::getenv("MUSTER_BENCHMARK_SCAN")) add_scan(path);
}

}  // namespace bench
