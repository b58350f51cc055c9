// A fixture that runs one test through each way of calling the library.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <muster/muster.hpp>

#include "support/gpu.hpp"

namespace muster::test {

enum class way : std::uint8_t {
  on_cpu,           ///< Host data under `muster::cpu`.
  gpu_host_data,    ///< Host data under `muster::gpu`.
  gpu_device_data,  ///< Device data, blocking.
  gpu_graph,        ///< Device data under `on(stream)`, captured in a graph where the call allows.
};

/// Bytes in host or device memory, between guard bytes that no call may change.
class guarded_bytes {
 public:
  guarded_bytes(void const* source, std::size_t bytes, std::size_t misalignment, bool on_device);

  [[nodiscard]] std::byte* data() { return (device_.empty() ? host_.data() : device_.data()) + start_; }
  /// Also checks the guards.
  void copy_to(void* destination) const;

 private:
  std::size_t start_;
  std::size_t bytes_;
  std::vector<std::byte> host_;
  device_array<std::byte> device_;
};

template <class T>
class placed {
 public:
  placed(std::vector<T> const& values, std::size_t misalignment, bool on_device)
      : original_(values),
        bytes_(values.data(), values.size() * sizeof(T), misalignment, on_device),
        data_(reinterpret_cast<T*>(bytes_.data())) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return original_.size(); }
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values = original_;
    bytes_.copy_to(values.data());
    return values;
  }

 private:
  std::vector<T> original_;
  guarded_bytes bytes_;
  T* data_;
};

class each_way : public testing::TestWithParam<way> {
 protected:
  void SetUp() override;

  [[nodiscard]] static bool on_device() {
    return GetParam() == way::gpu_device_data || GetParam() == way::gpu_graph;
  }

  /// A copy of `values` where this way keeps its data, `misalignment` bytes past a 16-byte boundary.
  template <class T>
  [[nodiscard]] static placed<T> place(std::vector<T> const& values, std::size_t misalignment = 0) {
    return {values, misalignment, on_device()};
  }

  /// The policy for a call that returns a value.
  [[nodiscard]] policy where() const;

  /// Runs calls that return nothing, and waits for them.
  void run(std::function<void(policy const&)> const& calls) const;

  /// The result that `call(policy, destination)` writes.
  template <class T, class Call>
  [[nodiscard]] result<T> written_by(Call call) const {
    std::vector<result<T>> poisoned(1);
    std::memset(static_cast<void*>(poisoned.data()), 0x5a, sizeof(result<T>));
    auto const destination = place(poisoned);
    run([&](policy const& how) { call(how, destination.data()); });
    return destination.to_vector()[0];
  }

 private:
  std::optional<stream> stream_;
};

std::string name_of(testing::TestParamInfo<way> const& info);

testing::AssertionResult same_bytes(void const* actual, void const* expected, std::size_t count,
                                    std::size_t size);

template <class T>
testing::AssertionResult same_bytes(std::vector<T> const& actual, std::vector<T> const& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  return same_bytes(actual.data(), expected.data(), actual.size(), sizeof(T));
}

/// Passes if `call` throws `std::invalid_argument` with `cause` in its message.
testing::AssertionResult refuses(std::function<void()> const& call, std::string const& cause);
/// The same for `cuda_error`.
testing::AssertionResult fails_with(std::function<void()> const& call, std::string const& cause);

}  // namespace muster::test

/// Runs the TEST_Ps of `suite`, a class derived from `each_way`, each way.
#define MUSTER_RUN_EACH_WAY(suite)                                                                     \
  INSTANTIATE_TEST_SUITE_P(                                                                            \
      , suite, testing::Values(way::on_cpu, way::gpu_host_data, way::gpu_device_data, way::gpu_graph), \
      name_of)
