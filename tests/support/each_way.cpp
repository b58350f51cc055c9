#include "support/each_way.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace muster::test {
namespace {

constexpr std::size_t guard_size = 256;
constexpr std::byte guard{0xa5};

template <class Error>
testing::AssertionResult throws(std::function<void()> const& call, std::string const& cause) {
  try {
    call();
  } catch (Error const& error) {
    if (std::string(error.what()).find(cause) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it had another cause: " << error.what();
  }
  return testing::AssertionFailure() << "the call was accepted";
}

}  // namespace

guarded_bytes::guarded_bytes(void const* source, std::size_t bytes, std::size_t misalignment, bool on_device)
    : start_(guard_size + misalignment), bytes_(bytes), host_(start_ + bytes + guard_size, guard) {
  std::copy_n(static_cast<std::byte const*>(source), bytes, host_.data() + start_);
  if (on_device) device_ = device_array<std::byte>(host_);
}

void guarded_bytes::copy_to(void* destination) const {
  std::vector<std::byte> const now = device_.empty() ? host_ : device_.to_vector();
  std::byte const* const first = now.data() + start_;
  EXPECT_EQ(std::count(now.data(), first, guard), start_) << "bytes before the array were written";
  EXPECT_EQ(std::count(first + bytes_, first + bytes_ + guard_size, guard), guard_size)
      << "bytes after the array were written";
  std::copy_n(first, bytes_, static_cast<std::byte*>(destination));
}

void each_way::SetUp() {
  if (GetParam() != way::on_cpu) need_gpu();
  if (GetParam() == way::gpu_graph && gpu_available()) stream_.emplace();
}

policy each_way::where() const {
  if (stream_) return on(stream_->get());
  if (GetParam() == way::gpu_device_data) return automatic;
  return GetParam() == way::on_cpu ? cpu : gpu;
}

void each_way::run(std::function<void(policy const&)> const& calls) const {
  if (!stream_) return calls(where());
  graph(*stream_, [&] { calls(where()); }).replay();
  wait(*stream_);
}

std::string name_of(testing::TestParamInfo<way> const& info) {
  constexpr std::array names{"cpu", "gpu_host_data", "gpu_device_data", "gpu_graph"};
  return names.at(static_cast<std::size_t>(info.param));
}

testing::AssertionResult same_bytes(void const* actual, void const* expected, std::size_t count,
                                    std::size_t size) {
  auto const* const first = static_cast<std::byte const*>(actual);
  auto const* const differs =
      std::mismatch(first, first + count * size, static_cast<std::byte const*>(expected)).first;
  if (differs == first + count * size) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "element " << static_cast<std::size_t>(differs - first) / size
                                     << " of " << count << " differs (" << size << " bytes each)";
}

testing::AssertionResult refuses(std::function<void()> const& call, std::string const& cause) {
  return throws<std::invalid_argument>(call, cause);
}

testing::AssertionResult fails_with(std::function<void()> const& call, std::string const& cause) {
  return throws<cuda_error>(call, cause);
}

}  // namespace muster::test
