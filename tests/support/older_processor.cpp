// If MUSTER_TEST_TARGET is set, the CPU's loops run as on a processor that has no better instruction set.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string_view>

namespace muster::test {
namespace {

class older_processor : public testing::Environment {
  void SetUp() override {
    char const* const chosen = std::getenv("MUSTER_TEST_TARGET");
    if (chosen == nullptr) return;
    std::map<std::string_view, std::int64_t> const targets{{"AVX2", HWY_AVX2}, {"SSE4", HWY_SSE4}};
    ASSERT_EQ(targets.count(chosen), 1) << "there is no target called " << chosen;
    hwy::DisableTargets(targets.at(chosen) - 1);  // better ones have lower bits
  }
};

testing::Environment const* const injection = testing::AddGlobalTestEnvironment(new older_processor);

}  // namespace
}  // namespace muster::test
