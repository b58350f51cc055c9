// Sums and argmax of segments and of rows, against each of CUB's forms and against plain kernels.
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/logical.h>
#include <thrust/tabulate.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "segment_fixture.cuh"

namespace bench {
namespace {

// An operation makes a `state` of an element, and combines two. `reference` is what answers are checked
// against, `answer` what muster writes, and `row_state` a state as CUB's fixed-size form names it.

struct sum {
  using state = float;
  using answer = float;
  using reference = double;
  using row_state = state;
  static constexpr char const* name = "sum";
  float const* values;

  __device__ static state nothing() { return 0; }
  __host__ __device__ state operator()(int i) const { return values[i]; }
  [[nodiscard]] float const* states() const { return values; }
  using combine = cuda::std::plus<>;

  template <class... Arguments>
  static cudaError_t with_cub(Arguments&&... arguments) {
    return cub::DeviceSegmentedReduce::Sum(arguments...);
  }
  template <class... Arguments>
  static void with_muster(Arguments const&... arguments) {
    muster::segmented_sum(muster::on(nullptr), arguments...);
  }

  __device__ static bool is_exact(answer found, reference exact, int /*begin*/) {
    return found == static_cast<float>(exact);
  }
  __device__ static bool is_near(state found, reference exact, int /*begin*/) {
    return fabs(found - exact) <= 1e-3 * exact;
  }
};

struct argmax {
  using state = cub::KeyValuePair<int, float>;
  using answer = int;
  using reference = state;
  using row_state = cuda::std::pair<int, float>;
  static constexpr char const* name = "argmax";
  float const* values;

  __device__ static state nothing() { return {0, -1}; }
  __host__ __device__ state operator()(int i) const { return {i, values[i]}; }
  [[nodiscard]] auto states() const {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), *this);
  }
  struct combine {
    __device__ state operator()(state const& a, state const& b) const {
      return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
  };

  template <class... Arguments>
  static cudaError_t with_cub(Arguments&&... arguments) {
    return cub::DeviceSegmentedReduce::ArgMax(arguments...);
  }
  template <class... Arguments>
  static void with_muster(Arguments const&... arguments) {
    muster::segmented_argmax(muster::on(nullptr), arguments...);
  }

  __device__ static bool is_exact(answer found, reference exact, int begin) {
    return found == begin + exact.key;
  }
  /// CUB counts from the segment's start, and the other peers from the array's.
  __device__ static bool is_near(state found, reference exact, int begin) {
    return found.key == exact.key || found.key == begin + exact.key;
  }
};

constexpr int threads = 256;

/// `Lanes` neighbours take a segment. `offsets` is null for rows.
template <int Lanes, class Operation>
__global__ void __launch_bounds__(threads)
    reduce_by_lanes(Operation operation, int const* offsets, int row_length, int segments,
                    typename Operation::state* output) {
  using lane_reduce = cub::WarpReduce<typename Operation::state, Lanes>;
  __shared__ typename lane_reduce::TempStorage storage[threads / Lanes];
  auto const segment = static_cast<int>(blockIdx.x * (threads / Lanes) + threadIdx.x / Lanes);
  if (segment >= segments) return;
  int const begin = offsets != nullptr ? offsets[segment] : segment * row_length;
  int const end = offsets != nullptr ? offsets[segment + 1] : begin + row_length;
  typename Operation::combine const combine;
  auto state = Operation::nothing();
#pragma unroll 4
  for (int i = begin + static_cast<int>(threadIdx.x % Lanes); i < end; i += Lanes)
    state = combine(state, operation(i));
  if constexpr (Lanes > 1) state = lane_reduce(storage[threadIdx.x / Lanes]).Reduce(state, combine);
  if (threadIdx.x % Lanes == 0) output[segment] = state;
}

template <class Operation>
struct agrees {
  typename Operation::answer const* answers;  // null for a peer
  typename Operation::state const* states;
  typename Operation::reference const* references;
  int const* offsets;

  __device__ bool operator()(int s) const {
    return answers != nullptr ? Operation::is_exact(answers[s], references[s], offsets[s])
                              : Operation::is_near(states[s], references[s], offsets[s]);
  }
};

template <class Operation>
class segment_reduction {
 public:
  segment_reduction(segment_shape shape, int count)
      : fixture_(shape.offsets(count)),
        row_length_(shape.kind == segment_shape::lengths::fixed ? shape.mean : 0) {
    thrust::tabulate(thrust::device, values_.data(), values_.data() + values_.size(), make_value{});
    with_cub(references_.data(), offsets(), offsets() + 1);
  }

  [[nodiscard]] contest game() const {
    contest game{clock_kind::device,
                 4 * (values_.size() + (row_length_ != 0 ? 1 : 2) * segments_),
                 [this] {
                   check(cudaMemsetAsync(answers_.data(), 0xff, segments_ * sizeof *answers_.data()));
                   check(cudaMemsetAsync(states_.data(), 0xff, segments_ * sizeof *states_.data()));
                 },
                 {"muster", [this] { with_muster(); }, [this] { return is_right(answers_.data()); }},
                 {peer("CUB offsets", [this] { with_cub(states_.data(), offsets(), offsets() + 1); }),
                  peer("CUB by key", [this] { reduce_by_key(); })}};
#if CCCL_VERSION >= 3'002'000
    if (row_length_ != 0)
      game.peers.push_back(peer("CUB fixed size", [this] {
        with_cub(reinterpret_cast<typename Operation::row_state*>(states_.data()), row_length_);
      }));
#endif
    add_lanes<1>(game);
    add_lanes<4>(game);
    add_lanes<32>(game);
    return game;
  }

 private:
  [[nodiscard]] int const* offsets() const { return fixture_.offsets.data(); }

  [[nodiscard]] bool is_right(typename Operation::answer const* answers) const {
    thrust::counting_iterator<int> const first(0);
    return thrust::all_of(thrust::device, first, first + fixture_.segments,
                          agrees<Operation>{answers, states_.data(), references_.data(), offsets()});
  }

  [[nodiscard]] entrant peer(std::string const& name, std::function<void()> const& run) const {
    return {name, run, [this] { return is_right(nullptr); }};
  }

  void with_muster() const {
    if (row_length_ != 0) return Operation::with_muster(values_, muster::rows(row_length_), answers_);
    Operation::with_muster(values_, muster::segments(fixture_.offsets), answers_);
  }

  template <class Output, class... Segments>
  void with_cub(Output* output, Segments... segments) const {
    std::size_t bytes = storage_.size();
    check(
        Operation::with_cub(storage_.data(), bytes, values_.data(), output, fixture_.segments, segments...));
  }

  void reduce_by_key() const {
    std::size_t bytes = storage_.size();
    check(cub::DeviceReduce::ReduceByKey(storage_.data(), bytes, fixture_.numbers.data(),
                                         thrust::make_discard_iterator(), Operation{values_.data()}.states(),
                                         states_.data(), runs_.data(), typename Operation::combine{},
                                         fixture_.count));
  }

  /// Where a lane would take more than a few thousand steps, nobody would choose it.
  template <int Lanes>
  void add_lanes(contest& game) const {
    if (fixture_.longest > 4096 * Lanes) return;
    game.peers.push_back(peer(std::to_string(Lanes) + " lanes", [this] {
      reduce_by_lanes<Lanes><<<(fixture_.segments - 1) / (threads / Lanes) + 1, threads>>>(
          Operation{values_.data()}, row_length_ != 0 ? nullptr : offsets(), row_length_, fixture_.segments,
          states_.data());
    }));
  }

  segment_fixture fixture_;
  int row_length_;  // zero unless the segments are rows
  std::size_t segments_ = fixture_.segments;
  buffer<float> values_{fixture_.numbers.size()};
  buffer<typename Operation::answer> answers_{segments_};
  buffer<typename Operation::state> states_{segments_};
  buffer<typename Operation::reference> references_{segments_};
  buffer<int> runs_{1};
  buffer<char> storage_{64 << 20};
};

template <class Operation>
void add_operation() {
  using lengths = segment_shape::lengths;
  auto const add = [](char const* scope, int count, segment_shape shape) {
    add_contest(std::string(scope) + Operation::name, count_name(count) + "/" + shape.name(),
                [=](referee const& hold) { hold(segment_reduction<Operation>(shape, count).game()); });
  };
  for (int const count : {100'000, 1'000'000, 1 << 24, 1 << 27}) {
    for (int const mean : {4, 32, 256, 4096, 1 << 17}) {
      if (mean > count) continue;
      add("segmented_", count, {lengths::uniform, mean});
      add("row_", count, {lengths::fixed, mean});
    }
    add("segmented_", count, {lengths::power_law});
  }
}

}  // namespace

void add_segment_reduction_contests() {
  add_operation<sum>();
  add_operation<argmax>();
}

}  // namespace bench
