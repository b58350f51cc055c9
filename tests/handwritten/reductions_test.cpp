#include <cfloat>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <muster/handwritten.hpp>

#include "handwritten/each_rung.hpp"
#include "support/cuda_check.hpp"

namespace muster::test {
namespace {

/// Enough that every thread of a large GPU goes round its unrolled loop, and then round the plain one.
constexpr std::size_t many = 7'000'003;

template <class Function, class Answer>
class reduction : public each_rung<Function> {
 protected:
  /// The values start `offset` floats past a vector boundary, with NaNs on both sides to expose a stray read.
  Answer run(std::vector<float> const& values, std::size_t offset) {
    std::vector<float> fenced(4 + offset, NAN);
    fenced.insert(fenced.end(), values.begin(), values.end());
    fenced.insert(fenced.end(), 4, NAN);
    device_array const input(fenced);
    device_array answer(std::vector{poison});
    handwritten::reduction_scratch scratch(values.size());
    this->GetParam().run({input.data() + 4 + offset, values.size()}, answer.data(), scratch, nullptr);
    return answer.to_vector()[0];
  }

  /// Calls `check(values, answer)` after each replay of one graph on new values.
  template <class Check>
  void replay(Check check) {
    constexpr std::size_t count = 100'003;
    device_array<float> input(count);
    device_array<Answer> answer(1);
    handwritten::reduction_scratch scratch(2 * count);
    stream const queue;
    graph const captured(
        queue, [&] { this->GetParam().run({input.data(), count}, answer.data(), scratch, queue.get()); });
    for (std::size_t const position : {7, 99'000, 50'000}) {
      std::vector<float> values(count, 1);
      values[position] = static_cast<float>(position);
      copy_bytes(input.data(), values.data(), count * sizeof(float));
      captured.replay();
      check(values, answer.to_vector()[0]);
    }
  }

  void expect_refusals() {
    std::vector<float> const on_host(10);
    device_array const input(on_host);
    device_array<Answer> answer(1);
    Answer host_answer{};
    handwritten::reduction_scratch scratch(9);
    Function* const kernel = this->GetParam().run;
    EXPECT_THROW(kernel({input.data(), 10}, answer.data(), scratch, nullptr), std::invalid_argument);
    EXPECT_THROW(kernel({nullptr, 9}, answer.data(), scratch, nullptr), std::invalid_argument);
    EXPECT_THROW(kernel({on_host.data(), 9}, answer.data(), scratch, nullptr), std::invalid_argument);
    EXPECT_THROW(kernel({input.data(), 9}, &host_answer, scratch, nullptr), std::invalid_argument);
  }

  static constexpr Answer poison = 12'345'678;
};

/// If no value goes through more than `depth` roundings, each by a factor within 1 ± 2^-24, the error is at
/// most ((1 + 2^-24)^depth - 1) times the sum of the magnitudes. `flushed` is what underflow may add.
testing::AssertionResult within_bound(float total, std::vector<float> const& values, std::size_t depth,
                                      double flushed = 0) {
  big_sum sum;
  double magnitudes = 0;
  for (float const value : values) {
    sum.add(value);
    magnitudes += std::abs(value);
  }
  double const exact = sum.to_double();
  // One rounding more covers those of this check, which works in double.
  double const growth = std::expm1(static_cast<double>(depth + 1) * std::log1p(0x1p-24));
  double const bound = growth * magnitudes + (1 + growth) * flushed;
  bool const right = std::isnan(exact)   ? std::isnan(total)
                     : std::isinf(exact) ? total == exact
                                         : std::abs(total - exact) <= bound;  // false for NaN
  if (right) return testing::AssertionSuccess();
  return testing::AssertionFailure() << total << " is not within " << bound << " of " << exact;
}

TEST(error_bound, passes_rounding_and_nothing_else) {
  std::vector const values{1.0F, 0x1p-24F};
  EXPECT_TRUE(within_bound(1.0F, values, 1));
  for (float const wrong : {1.000001F, NAN, INFINITY}) EXPECT_FALSE(within_bound(wrong, values, 1));
  EXPECT_FALSE(within_bound(NAN, {INFINITY}, 1));
  EXPECT_FALSE(within_bound(1.0F, {NAN}, 1));
}

class gpu_sum : public reduction<handwritten::sum_function, float> {
 protected:
  /// The most roundings between a value and the total.
  static std::size_t depth(std::size_t count) {
    constexpr std::size_t block_tree = 8;
    handwritten::sum_function* const kernel = GetParam().run;
    if (kernel == handwritten::sum_with_atomics) return count;
    if (kernel != handwritten::sum_with_vector_loads && kernel != handwritten::sum_in_one_pass) {
      std::size_t levels = 0;
      while (std::size_t{1} << levels < count) ++levels;
      return levels;  // the levels above these add zeros, exactly
    }
    // A processor holds one to eight blocks. A thread's share is rounded up to whole vectors, and may have a
    // single value at each end.
    int processors = 0;
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    auto const stage = [](std::size_t items, std::size_t blocks) {
      return items / (256 * blocks) + 4 + 2 + block_tree;
    };
    return stage(count, processors) + stage(8 * processors, 1);
  }
};
MUSTER_RUN_EACH_RUNG(gpu_sum, sums);

TEST_P(gpu_sum, stays_within_its_error_bound) {
  for_each_input([&](pattern kind, std::size_t count) {
    // The bound assumes that no partial sum overflows, so the largest values are scaled down.
    std::vector<float> values = make_values<float>(kind, count);
    for (float& value : values) value *= std::abs(value) > 0x1p100F ? 0x1p-28F : 1;
    // An atomic addition flushes a subnormal operand, and a subnormal result, to zero.
    bool const flushes = GetParam().run == handwritten::sum_with_atomics;
    double const flushed = flushes ? 2 * static_cast<double>(count) * FLT_MIN : 0;
    EXPECT_TRUE(within_bound(run(values, count % 4), values, depth(count), flushed));
  });
}

// Small whole numbers add exactly in any order, so a value that is dropped or read twice shows.
TEST_P(gpu_sum, counts_each_value_once_at_any_alignment) {
  std::vector<std::size_t> counts(interesting_sizes.begin(), interesting_sizes.end());
  counts.insert(counts.end(), {4, 256, 257, 65'536, many});
  for (std::size_t const count : counts) {
    std::vector<float> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = i % 7 < 3 ? 1 : 2;
    auto const expected = static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0));
    for (std::size_t offset = 0; offset < 4; ++offset) {
      EXPECT_EQ(run(values, offset), expected) << count << " values at offset " << offset;
    }
  }
}

TEST_P(gpu_sum, replays_in_a_graph) {
  replay([](std::vector<float> const& values, float total) { EXPECT_EQ(total, exact_total(values)); });
}

TEST_P(gpu_sum, reads_memory_that_its_own_graph_allocates) {
  device_array const source(std::vector(1000, 2.0F));
  device_array<float> total(1);
  handwritten::reduction_scratch scratch(source.size());
  stream const queue;
  graph(queue, [&] {
    void* copy = nullptr;
    check(cudaMallocAsync(&copy, source.size() * sizeof(float), queue.get()));
    check(
        cudaMemcpyAsync(copy, source.data(), source.size() * sizeof(float), cudaMemcpyDefault, queue.get()));
    GetParam().run({static_cast<float*>(copy), source.size()}, total.data(), scratch, queue.get());
    check(cudaFreeAsync(copy, queue.get()));
  }).replay();
  EXPECT_EQ(total.to_vector()[0], 2000);
}

TEST_P(gpu_sum, refuses_bad_arguments) { expect_refusals(); }

using gpu_argmax = reduction<handwritten::argmax_function, std::size_t>;
MUSTER_RUN_EACH_RUNG(gpu_argmax, argmaxes);

TEST_P(gpu_argmax, follows_the_rule_for_ties_and_nan) {
  for_each_input([&](pattern kind, std::size_t count) {
    auto const values = make_values<float>(kind, count);
    EXPECT_EQ(run(values, count % 4), extreme_index(values).value_or(no_index));
  });
  EXPECT_EQ(run({-1.0F, -0.0F, 0.0F}, 0), 1U);
  EXPECT_EQ(run({-1.0F, 0.0F, -0.0F}, 0), 1U);
  EXPECT_EQ(run({INFINITY, -NAN, NAN}, 0), 1U);
  EXPECT_EQ(run(std::vector(70'001, -INFINITY), 1), 0U);
}

TEST_P(gpu_argmax, finds_the_first_of_a_plateau_wherever_it_starts) {
  for (std::size_t const start : {std::size_t{1}, std::size_t{3}, many / 3, many - 9, many - 1}) {
    for (float const top : {2.0F, NAN}) {
      std::vector<float> values(start, 1);
      values.resize(many, top);
      EXPECT_EQ(run(values, 3 - start % 3), start);
    }
  }
}

TEST_P(gpu_argmax, replays_in_a_graph) {
  replay(
      [](std::vector<float> const& values, std::size_t index) { EXPECT_EQ(index, extreme_index(values)); });
}

TEST_P(gpu_argmax, refuses_bad_arguments) { expect_refusals(); }

}  // namespace
}  // namespace muster::test
