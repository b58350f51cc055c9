#include "core/extremes.hpp"

#include "gpu/segmented/reduce.cuh"

namespace muster::gpu_backend {
namespace {

/// `Bits` is void for text.
template <class Bits, class Ranking>
struct searcher {
  using bits = std::conditional_t<std::is_void_v<Bits>, char, Bits>;
  using code = typename Ranking::code;
  using state = core::candidate<code>;

  core::column values;
  Ranking ranking;
  core::extreme_writer writer;

  [[nodiscard]] __device__ static state nothing() { return {0, no_index}; }

  struct running {
    Ranking const& ranking;
    std::size_t first;
    code rank;
    unsigned distance = 0;

    [[nodiscard]] __device__ code load(std::byte const* address) const {
      if constexpr (std::is_void_v<Bits>) {
        return ranking.read_at(address);
      } else {
        return core::load_aligned<Bits>(address);
      }
    }

    __device__ void add(code loaded, unsigned at) {
      code const next = ranking.rank(loaded);
      if (core::outranks(ranking, state{next, first + at}, finish())) rank = next, distance = at;
    }

    [[nodiscard]] __device__ state finish() const { return {rank, first + distance}; }
  };

  [[nodiscard]] __device__ running start(std::size_t index) const {
    return {ranking, index, ranking.starting_rank(index)};
  }

  [[nodiscard]] __device__ state combine(state const& a, state const& b) const {
    return core::winner_of_any(ranking, a, b);
  }
  __device__ void write(std::size_t segment, state const& best) const { writer.write(segment, best.index); }
};

}  // namespace

void search_segments(job& work, device_segments const& segments, core::aggregation const& wanted,
                     core::column values, core::column output) {
  detail::key const& key = wanted.value.key;
  core::extreme_writer const writer(wanted, values, output);
  if (key.type == core::scalar::text) {
    return run_reducer(
        work, segments,
        searcher<void, core::text_ranking>{values, {key, wanted.seeks_minimum(), values}, writer});
  }
  core::with_bits(key.type, [&](auto bits) {
    using ranking = core::scalar_ranking<core::code_for<decltype(bits)>>;
    run_reducer(work, segments,
                searcher<decltype(bits), ranking>{values, {key, wanted.seeks_minimum()}, writer});
  });
}

}  // namespace muster::gpu_backend
