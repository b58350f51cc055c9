#include "support/gpu.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

#ifdef MUSTER_WITH_CUDA
#include "support/cuda_check.hpp"
#endif

namespace muster::test {

void need_gpu() {
  if (gpu_available()) return;
  char const* const required = std::getenv("MUSTER_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1")
    FAIL() << "MUSTER_REQUIRE_GPU=1, but there is no GPU";
  GTEST_SKIP() << "no GPU";
}

#ifdef MUSTER_WITH_CUDA

stream::stream() { check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
stream::~stream() { EXPECT_EQ(cudaStreamDestroy(handle_), cudaSuccess); }
void stream::wait() const { check(cudaStreamSynchronize(handle_)); }

graph::graph(stream const& queue, std::function<void()> const& calls) : queue_(queue) {
  cudaGraph_t captured = nullptr;
  check(cudaStreamBeginCapture(queue.get(), cudaStreamCaptureModeGlobal));
  try {
    calls();
  } catch (...) {
    if (cudaStreamEndCapture(queue.get(), &captured) == cudaSuccess) check(cudaGraphDestroy(captured));
    throw;
  }
  check(cudaStreamEndCapture(queue.get(), &captured));

  std::size_t count = 0;
  check(cudaGraphGetNodes(captured, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check(cudaGraphGetNodes(captured, nodes.data(), &count));
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    allocates_ |= type == cudaGraphNodeTypeMemAlloc;
  }
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, captured));
  executable_ = executable;
  check(cudaGraphDestroy(captured));
}

graph::~graph() { EXPECT_EQ(cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(executable_)), cudaSuccess); }

void graph::replay() const {
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(executable_), queue_.get()));
  queue_.wait();
}

void copy_bytes(void* to, void const* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  check(cudaStreamSynchronize(cudaStreamLegacy));
}

#else

namespace {
[[noreturn]] void no_cuda() { throw std::logic_error("the tests were built without CUDA"); }
}  // namespace

// NOLINTBEGIN(readability-named-parameter, readability-convert-member-functions-to-static)
stream::stream() { no_cuda(); }
stream::~stream() = default;
void stream::wait() const { no_cuda(); }
graph::graph(stream const& queue, std::function<void()> const&) : queue_(queue) { no_cuda(); }
graph::~graph() = default;
void graph::replay() const { no_cuda(); }
void copy_bytes(void*, void const*, std::size_t) { no_cuda(); }
// NOLINTEND(readability-named-parameter, readability-convert-member-functions-to-static)

#endif

}  // namespace muster::test
