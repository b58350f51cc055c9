// What the tests need of CUDA. A build without it has no GPU, so never gets as far as calling these.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>

#include <muster/muster.hpp>

namespace muster::test {

/// Skips the test if there is no GPU, or fails it if MUSTER_REQUIRE_GPU=1. Call it from `SetUp`.
void need_gpu();

class gpu_test : public testing::Test {
 protected:
  void SetUp() override { need_gpu(); }
};

/// A stream that does not synchronise with the default one.
class stream {
 public:
  stream();
  stream(stream const&) = delete;
  stream& operator=(stream const&) = delete;
  ~stream();  // NOLINT(performance-trivially-destructible): it is trivial only without CUDA

  [[nodiscard]] stream_handle get() const { return handle_; }
  void wait() const;

 private:
  stream_handle handle_ = nullptr;
};

/// The work that `calls` queues on `queue`, as a CUDA graph.
class graph {
 public:
  graph(stream const& queue, std::function<void()> const& calls);
  graph(graph const&) = delete;
  graph& operator=(graph const&) = delete;
  ~graph();  // NOLINT(performance-trivially-destructible)

  /// Runs the graph and waits for it.
  void replay() const;
  [[nodiscard]] bool allocates() const { return allocates_; }

 private:
  stream const& queue_;
  void* executable_ = nullptr;
  bool allocates_ = false;
};

/// Copies in any direction, and waits.
void copy_bytes(void* to, void const* from, std::size_t bytes);

}  // namespace muster::test
