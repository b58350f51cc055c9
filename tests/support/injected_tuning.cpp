// If MUSTER_TEST_TUNING is set, the tests run under that tuning, and so reach paths that are rare or that
// belong to other GPUs.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <string_view>

#include <muster/device.hpp>

#include "gpu/tuning/tuning.hpp"

namespace muster::test {
namespace {

using namespace gpu_backend;

constexpr std::size_t least_shared_bytes = 64 << 10;

std::map<std::string_view, void (*)(tuning&)> const changes{
    {"least_shared_memory", [](tuning& tuned) { tuned.shared_bytes = least_shared_bytes; }},
    {"small_gpu", [](tuning& tuned) { tuned = generic_tuning({75, 40, least_shared_bytes, 512 << 10}); }},
    {"overfull_buckets", [](tuning& tuned) { tuned.sample_sort.most_capacity = 512; }},
    {"short_pieces", [](tuning& tuned) { tuned.sort.longest_piece = 20'000; }},
    {"unmerged_buckets", [](tuning& tuned) { tuned.sample_sort.merge_from_blocks = 1U << 30U; }},
    {"missed_thresholds", [](tuning& tuned) { tuned.top_k.safety = 0; }}};

char const* const chosen = std::getenv("MUSTER_TEST_TUNING");
std::atomic<bool> was_used{false};

class injected_tuning : public testing::Environment {
  void SetUp() override {
    if (chosen == nullptr) return;
    ASSERT_EQ(changes.count(chosen), 1) << "there is no tuning called " << chosen;
    use_tuner([](device_properties const& device) {
      tuning tuned = tuning_for(device);
      changes.at(chosen)(tuned);
      was_used = true;
      return tuned;
    });
  }

  void TearDown() override {
    if (chosen != nullptr && gpu_available()) {
      EXPECT_TRUE(was_used) << "no test ran under " << chosen;
    }
  }
};

testing::Environment const* const injection = testing::AddGlobalTestEnvironment(new injected_tuning);

}  // namespace
}  // namespace muster::test
