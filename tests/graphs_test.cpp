// The memory in and behind captured graphs.
#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "support/cuda_check.hpp"
#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

using gpu_graphs = gpu_test;

/// CUDA lets go of a destroyed graph's memory on a thread of its own.
bool is_trimmed_soon() {
  for (int attempt = 0; attempt < 200; ++attempt) {
    trim_scratch();
    if (pooled_scratch_bytes() == 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

class reductions {
 public:
  void queue(policy const& how) {
    sum_into(how, input_, results_.data());
    argmax_into(how, input_, results_.data() + 1);
    segmented_sum(how, input_, rows(values_.size()), by_row_);
  }

  void expect_right_after_launch(cudaGraphExec_t executable, stream const& queue) {
    check(cudaMemsetAsync(results_.data(), 0, 2 * sizeof(result<float>), queue.get()));
    check(cudaMemsetAsync(by_row_.data(), 0, sizeof(float), queue.get()));
    check(cudaGraphLaunch(executable, queue.get()));
    wait(queue);
    EXPECT_EQ(results_.to_vector()[0].value, exact_total(values_));
    EXPECT_EQ(results_.to_vector()[1].index, extreme_index(values_));
    EXPECT_EQ(by_row_.to_vector()[0], exact_total(values_));
  }

 private:
  std::vector<float> values_ = make_values<float>(pattern::ordinary, 1'000'000);
  device_array<float> input_{values_};
  device_array<result<float>> results_{2};
  device_array<float> by_row_{1};
};

TEST_F(gpu_graphs, of_reductions_can_be_cloned_and_instantiated_twice) {
  reductions calls;
  stream const queue;
  cudaGraph_t original = nullptr;
  cudaGraph_t clone = nullptr;
  check(cudaStreamBeginCapture(queue.get(), cudaStreamCaptureModeGlobal));
  calls.queue(on(queue));
  check(cudaStreamEndCapture(queue.get(), &original));
  check(cudaGraphClone(&clone, original));
  std::vector<cudaGraphExec_t> instances;
  for (cudaGraph_t const source : {original, original, clone})
    check(cudaGraphInstantiate(&instances.emplace_back(), source));
  check(cudaGraphDestroy(original));
  check(cudaGraphDestroy(clone));
  for (cudaGraphExec_t const instance : instances) {
    trim_scratch();
    EXPECT_GT(pooled_scratch_bytes(), 0) << "an instance still owns its scratch";
    calls.expect_right_after_launch(instance, queue);
    check(cudaGraphExecDestroy(instance));
  }
  EXPECT_TRUE(is_trimmed_soon());
}

TEST_F(gpu_graphs, of_reductions_can_be_a_conditional_body) {
  reductions calls;
  stream const queue;
  cudaGraph_t outer = nullptr;
  check(cudaGraphCreate(&outer, 0));
  cudaGraphNodeParams node{};
  node.type = cudaGraphNodeTypeConditional;
  node.conditional.type = cudaGraphCondTypeIf;
  node.conditional.size = 1;
  check(cudaGraphConditionalHandleCreate(&node.conditional.handle, outer, 1, cudaGraphCondAssignDefault));
  cudaGraphNode_t added = nullptr;
  check(cudaGraphAddNode(&added, outer, nullptr, nullptr, 0, &node));
  cudaGraph_t body = node.conditional.phGraph_out[0];
  check(cudaStreamBeginCaptureToGraph(queue.get(), body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  calls.queue(on(queue));
  check(cudaStreamEndCapture(queue.get(), &body));
  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiate(&instance, outer));
  check(cudaGraphDestroy(outer));
  calls.expect_right_after_launch(instance, queue);
  check(cudaGraphExecDestroy(instance));
}

TEST_F(gpu_graphs, the_memory_of_a_sort_s_nodes_is_counted_and_trimmed) {
  constexpr std::size_t count = 10'000'000;
  device_array<double> values(count);
  stream const queue;
  ASSERT_TRUE(is_trimmed_soon());
  graph(queue, [&] { sort(on(queue), values); }).replay();
  EXPECT_GE(pooled_scratch_bytes(), count * sizeof(double));
  EXPECT_TRUE(is_trimmed_soon());
  std::uint64_t reserved = 1;
  check(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
  EXPECT_EQ(reserved, 0);
}

TEST_F(gpu_graphs, a_call_may_use_memory_that_its_own_graph_allocates) {
  auto const keys = make_values<float>(pattern::finite, 100'000);
  device_array const input(keys);
  device_array<float> output(keys.size());
  std::size_t const bytes = scratch_bytes([&](policy const& how) { sort_into(how, input, output); });
  stream const queue;
  graph(queue, [&] {
    void* values = nullptr;
    void* scratch = nullptr;
    check(cudaMallocAsync(&values, keys.size() * sizeof(float), queue.get()));
    check(cudaMallocAsync(&scratch, bytes, queue.get()));
    span const between(static_cast<float*>(values), keys.size());
    workspace buffer(scratch, bytes);
    sort_into(on(queue), input, between, descending());
    sort_into(on(queue).with(buffer), between, output);
    check(cudaFreeAsync(values, queue.get()));
    check(cudaFreeAsync(scratch, queue.get()));
  }).replay();
  EXPECT_EQ(output.to_vector(), in_order(keys, stable_order(keys)));
}

}  // namespace
}  // namespace muster::test
