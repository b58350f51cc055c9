// The same Thrust call under `muster::par`, and under Thrust's own policy with its scratch ready.
#include <thrust/copy.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>

#include <string>
#include <type_traits>
#include <utility>

#include <muster/thrust.cuh>

#include "contest.hpp"
#include "cuda_support.hpp"
#include "sort_input.hpp"

namespace bench {
namespace {

/// As quick as a caching allocator can be. The contest frees all at once.
struct bump_allocator {
  using value_type = char;
  peer_scratch* left;

  [[nodiscard]] char* allocate(std::ptrdiff_t bytes) const {
    std::size_t const taken = (static_cast<std::size_t>(bytes) + 255) / 256 * 256;
    char* const memory = left->allocate(static_cast<std::ptrdiff_t>(taken));
    *left = {memory + taken, left->bytes - taken};
    return memory;
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
};

struct particle {
  float position[3];
  float mass;
};

struct lighter {
  __host__ __device__ bool operator()(particle const& a, particle const& b) const { return a.mass < b.mass; }
};

struct is_positive {
  __host__ __device__ bool operator()(float value) const { return value > 0; }
};

struct square {
  __host__ __device__ float operator()(float value) const { return value * value; }
};

/// Random keys, or for sums, ones and zeros that add up exactly in any order.
struct make_float {
  std::size_t spacing;

  __device__ float operator()(std::size_t i) const {
    return spacing == 0 ? static_cast<float>(unit_interval(scramble(i)) - 0.5) : i % spacing == 0 ? 1 : 0;
  }
};

/// `algorithm(policy, words, count)` has `words_each` floats for each element. It returns what it finds.
template <class Algorithm>
void add_algorithm(std::string const& family, std::string const& name, std::size_t words_each, bool is_sum,
                   Algorithm algorithm) {
  for (std::size_t const count : {1000, 100'000, 1 << 22, 1 << 27}) {
    add_contest(family, name + "/" + count_name(count), [=](referee const& hold) {
      buffer<float> const words(count * words_each);
      buffer<char> const storage(count * 4 * (words_each + 2) + (std::size_t{16} << 20U));
      auto const reset = [&] {
        thrust::tabulate(thrust::device, words.data(), words.data() + words.size(),
                         make_float{is_sum ? (count >> 22U) + 2 : 0});
      };
      double found = 0;
      auto const with_thrust = [&] {
        peer_scratch left{storage.data(), storage.size()};
        found = static_cast<double>(algorithm(thrust::cuda::par(bump_allocator{&left}), words.data(), count));
      };
      auto const outcome = [&] {
        return std::pair(std::exchange(found, -1), fingerprint(words.data(), 4 * words.size()));
      };
      reset();
      with_thrust();
      auto const is_right = [&, expected = outcome()] { return outcome() == expected; };
      hold({clock_kind::host,
            0,
            reset,
            {"muster", [&] { found = static_cast<double>(algorithm(muster::par, words.data(), count)); },
             is_right},
            {{"Thrust", with_thrust, is_right}}});
    });
  }
}

template <class Policy>
auto order_for(Policy const& /*how*/) {
  if constexpr (std::is_same_v<Policy const, decltype(muster::par)>) {
    return muster::by(&particle::mass);
  } else {
    return lighter{};
  }
}

}  // namespace

void add_thrust_policy_contests() {
  add_algorithm("par", "sort", 1, false,
                [](auto const& how, float* x, std::size_t n) { return thrust::sort(how, x, x + n), 0; });
  add_algorithm("par", "sort_by_key_uint64", 3, false, [](auto const& how, float* x, std::size_t n) {
    auto* const keys = reinterpret_cast<std::uint64_t*>(x);
    return thrust::stable_sort_by_key(how, keys, keys + n, x + 2 * n), 0;
  });
  add_algorithm("par", "sort_structs", 4, false, [](auto const& how, float* x, std::size_t n) {
    auto* const first = reinterpret_cast<particle*>(x);
    return thrust::stable_sort(how, first, first + n, order_for(how)), 0;
  });
  add_algorithm("par", "reduce", 1, true,
                [](auto const& how, float* x, std::size_t n) { return thrust::reduce(how, x, x + n); });
  add_algorithm("par", "transform_reduce", 1, true, [](auto const& how, float* x, std::size_t n) {
    return thrust::transform_reduce(how, x, x + n, square{}, 0.0F, cuda::std::plus<float>());
  });
  add_algorithm("par", "inner_product", 2, true, [](auto const& how, float* x, std::size_t n) {
    return thrust::inner_product(how, x, x + n, x + n, 0.0F);
  });
  add_algorithm("par", "max_element", 1, false, [](auto const& how, float* x, std::size_t n) {
    return thrust::max_element(how, x, x + n) - x;
  });
  add_algorithm("par", "minmax_element", 1, false, [](auto const& how, float* x, std::size_t n) {
    auto const both = thrust::minmax_element(how, x, x + n);
    return both.first - both.second;
  });
  add_algorithm("par_others", "inclusive_scan", 1, true, [](auto const& how, float* x, std::size_t n) {
    return thrust::inclusive_scan(how, x, x + n, x) - x;
  });
  add_algorithm("par_others", "copy_if", 2, false, [](auto const& how, float* x, std::size_t n) {
    return thrust::copy_if(how, x, x + n, x + n, is_positive{}) - x;
  });
}

}  // namespace bench
