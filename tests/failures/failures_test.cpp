// Calls on host data where CUDA fails: each of its calls in turn, or from the start.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <muster/muster.hpp>

#include "failures/interception.hpp"
#include "process/new_process.hpp"
#include "support/cuda_check.hpp"
#include "support/each_way.hpp"
#include "support/host_sorts.hpp"
#include "support/inputs.hpp"
#include "support/slow_kernels.hpp"

namespace muster::test {
namespace {

struct item {
  std::uint64_t key;
  std::uint16_t group;
  std::uint16_t spare;
  float weight;
};

std::vector<item> make_items(std::size_t count) {
  std::vector<item> items;
  items.reserve(count);
  for (std::uint64_t const key : make_values<std::uint64_t>(pattern::any_bits, count))
    items.push_back({key, static_cast<std::uint16_t>(key % 100), 0, 1});
  return items;
}

template <class Record>
std::vector<Record> sorted_by_key(std::vector<Record> records, std::size_t row) {
  for (auto first = records.begin(); first != records.end(); first += row)
    std::stable_sort(first, first + row, [](Record const& a, Record const& b) { return a.key < b.key; });
  return records;
}

struct failure_mode {
  cudaError_t status;
  bool is_for_good;
  std::vector<std::string_view> functions;  // that can give the status, if not all can
};

std::vector<failure_mode> const failure_modes{
    {cudaErrorLaunchFailure, false, {}},
    {cudaErrorLaunchFailure, true, {}},
    {cudaErrorMemoryAllocation,
     false,
     {"cudaMallocFromPoolAsync", "cudaMalloc", "cudaHostAlloc", "cudaFuncGetAttributes"}},
    {cudaErrorNotReady, true, {"cudaStreamQuery"}}};

/// Fails the call of CUDA's that has the number `turn`, and counts them all.
class failing_cuda {
 public:
  failing_cuda(failure_mode const& mode, long turn) : mode_(mode), turn_(turn) {}

  std::optional<int> operator()(std::string_view name, arguments const& /*given*/) {
    // Then no wait gives up by itself, however busy other processes keep the GPU.
    if (name == "cudaStreamQuery") static_cast<void>(cudaDeviceSynchronize());
    if (!mode_.functions.empty() && std::count(mode_.functions.begin(), mode_.functions.end(), name) == 0)
      return std::nullopt;
    ++last_;
    if (last_ < turn_ || (last_ > turn_ && !mode_.is_for_good)) return std::nullopt;
    if (last_ == turn_) failed_ = name;
    // A GPU that has failed for good writes nothing more.
    if (last_ == turn_ && mode_.is_for_good && mode_.functions.empty())
      static_cast<void>(cudaDeviceSynchronize());
    return mode_.status;
  }

  /// Empty if there were too few calls.
  [[nodiscard]] std::string_view failed() const { return failed_; }

 private:
  failure_mode const& mode_;
  long turn_;
  long last_ = -1;
  std::string_view failed_;
};

/// Fails one CUDA call of `call` after another, in each mode. `records` must end as `after`, or, if the call
/// is allowed to throw and does, as they began. Returns the functions that were failed.
template <class Record>
std::set<std::string_view> fail_in_turn(std::vector<Record>& records, std::vector<Record> const& after,
                                        bool may_throw, std::function<void()> const& call) {
  std::vector<Record> const before = records;
  std::set<std::string_view> failed;
  for (failure_mode const& mode : failure_modes) {
    for (long turn = 0; !testing::Test::HasFailure(); ++turn) {
      failing_cuda cuda(mode, turn);
      bool threw = true;
      try {
        interception const failure(std::ref(cuda));
        call();
        threw = false;
      } catch (cuda_error const& error) {
        EXPECT_TRUE(may_throw && !cuda.failed().empty()) << error.what();
      } catch (out_of_memory const& error) {
        EXPECT_TRUE(may_throw && mode.status == cudaErrorMemoryAllocation) << error.what();
      }
      EXPECT_TRUE(same_bytes(records, threw ? before : after))
          << "error " << mode.status << " from call " << turn << ", " << cuda.failed();
      std::copy(before.begin(), before.end(), records.begin());
      if (cuda.failed().empty()) break;
      failed.insert(cuda.failed());
    }
  }
  return failed;
}

/// Under `muster::gpu`, which may throw, and with no policy, which may not.
class gpu_failures : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    need_gpu();
    if (!IsSkipped() && !HasFailure()) {
      ASSERT_TRUE(warm_up_gpu());
    }
  }

  static bool may_throw() { return GetParam(); }
  static policy how() { return may_throw() ? gpu : automatic; }

  template <class Record>
  static void expect_safe(std::vector<Record>& records, std::vector<Record> const& after,
                          std::function<void()> const& call) {
    EXPECT_EQ(fail_in_turn(records, after, may_throw(), call).count("cudaMemcpyAsync"), 1)
        << "the GPU was not used";
  }

 private:
  thread_limit limit_{4};  // a team for the transfers, and few enough for wide records to choose the GPU
};
INSTANTIATE_TEST_SUITE_P(, gpu_failures, testing::Bool(),
                         [](auto const& each) { return each.param ? "gpu" : "no_policy"; });

TEST_P(gpu_failures, a_sort_keeps_its_records) {
  // The larger goes round the staging ring more than once.
  for (std::size_t const count : {5000, 1'300'000}) {
    std::vector<item> items = make_items(count);
    expect_safe(items, sorted_by_key(items, count), [&] { sort_by(how(), items, &item::key); });
  }
}

TEST_P(gpu_failures, a_sort_of_pinned_memory_keeps_its_records) {
  std::vector<item> items = make_items(400'000);
  for (std::size_t const pinned : {items.size(), items.size() / 2}) {
    check(cudaHostRegister(items.data(), pinned * sizeof(item), cudaHostRegisterDefault));
    expect_safe(items, sorted_by_key(items, items.size()), [&] { sort_by(how(), items, &item::key); });
    check(cudaHostUnregister(items.data()));
  }
}

TEST_P(gpu_failures, a_sort_in_segments_keeps_its_records) {
  std::vector<item> items = make_items(200'000);
  expect_safe(items, sorted_by_key(items, 2000),
              [&] { segmented_sort_by(how(), items, rows(2000), &item::key); });
}

TEST_P(gpu_failures, a_sort_in_pieces_keeps_its_records) {
  std::vector<item> items = make_items(200'000);
  workspace too_small(items.size() * sizeof(item) * 3 / 2);
  expect_safe(items, sorted_by_key(items, items.size()),
              [&] { sort_by(how().with(too_small), items, &item::key); });
}

TEST_P(gpu_failures, a_sort_that_sends_only_keys_keeps_its_records) {
  using wide = record<std::uint64_t, 512>;
  auto const keys = make_values<std::uint64_t>(pattern::any_bits, 1 << 17);
  std::vector<wide> records = records_with<wide>(keys);
  expect_safe(records, in_order(records, stable_order(keys)), [&] { sort_by(how(), records, &wide::key); });
}

TEST_P(gpu_failures, calls_that_only_read_give_their_answer_or_throw) {
  std::vector<item> items = make_items(1'000'000);
  auto const expected = stable_order(
      items.size(), [&](std::size_t a, std::size_t b) { return items[a].group < items[b].group; });
  auto const zeros =
      std::count_if(items.begin(), items.end(), [](item const& each) { return each.group == 0; });
  expect_safe(items, std::vector(items), [&] {
    std::vector<std::uint32_t> order(items.size());
    argsort(how(), items, order, &item::group);  // CUB sorts these
    EXPECT_TRUE(order == expected);
  });
  expect_safe(items, std::vector(items), [&] {
    std::vector<std::uint16_t> groups(100);
    std::vector<float> sums(100);
    EXPECT_EQ(sum_by_key(how(), items, groups, sums, &item::group, &item::weight), 100);
    EXPECT_EQ(sums[0], zeros);
    EXPECT_EQ(sum(how(), items, &item::weight), 1e6);
  });
}

using gpu_failures_when_asked = gpu_test;

TEST_F(gpu_failures_when_asked, arrays_that_are_permuted_together_stay_together) {
  constexpr std::size_t count = 100'000;
  std::vector<item> both = make_items(2 * count);
  std::vector<std::uint32_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = static_cast<std::uint32_t>(count - 1 - i);
  std::vector<item> after = both;
  std::reverse(after.begin(), after.begin() + count);
  std::reverse(after.begin() + count, after.end());
  auto const call = [&] { permute(gpu, order, span(both.data(), count), span(both.data() + count, count)); };
  EXPECT_EQ(fail_in_turn(both, after, true, call).count("cudaMemcpyAsync"), 1);
}

TEST_F(gpu_failures_when_asked, each_step_of_a_context_s_first_call_may_fail) {
  expect_in_new_process([] {
    std::vector<item> items = make_items(40'000);
    auto const failed = fail_in_turn(items, sorted_by_key(items, items.size()), true, [&] {
      check(cudaDeviceReset());
      sort_by(gpu, items, &item::key);
    });
    return failed.count("cudaStreamCreateWithFlags") == 1 && failed.count("cudaFuncSetAttribute") == 1 &&
           !testing::Test::HasFailure();
  });
}

TEST_F(gpu_failures_when_asked, each_step_of_loading_the_kernels_may_fail) {
  expect_in_new_process([] {
    check(cudaFree(nullptr));
    thread_limit const limit(1);
    long turn = 0;
    for (; turn < 200 && !small_sorts_choose_gpu(); ++turn) {
      failing_cuda cuda(failure_modes.front(), turn);
      interception const failure(
          [&, caller = std::this_thread::get_id()](std::string_view name, arguments const& given) {
            return std::this_thread::get_id() != caller ? cuda(name, given) : std::nullopt;
          });
      if (!sorts_shuffle(automatic, 1 << 22)) return false;
    }
    return turn > 10 && small_sorts_choose_gpu();
  });
}

TEST_F(gpu_failures_when_asked, pinned_data_is_not_read_unless_the_wait_for_its_kernel_has_worked) {
  auto const sum_if_wait_gives = [](cudaError_t status) {
    pinned_ints const values(4);
    fill_soon(nullptr, values.data(), 4, 5);
    interception const failure([&](std::string_view name, arguments const& given) {
      bool const waits_for_legacy =
          name == "cudaStreamSynchronize" && given[0] == reinterpret_cast<word>(cudaStreamLegacy);
      return waits_for_legacy ? std::optional<int>(status) : std::nullopt;
    });
    return sum(values);
  };
  EXPECT_EQ(sum_if_wait_gives(cudaErrorStreamCaptureImplicit),
            20);  // another thread has just begun a capture
  EXPECT_THROW(sum_if_wait_gives(cudaErrorOperatingSystem), cuda_error);
}

/// These need no GPU, as nothing gets past the first questions.
void expect_cpu_and_a_cause(interception::answerer const& answer, std::string const& cause) {
  expect_in_new_process([&] {
    interception const machine(answer);
    return sorts_enough_to_start_cuda() && !gpu_available() &&
           fails_with([] { sorts_shuffle(gpu, 16); }, cause) &&
           fails_with([] { device_array<int> const values(16); }, cause);
  });
}

int answer_with(word place, int value) {
  *reinterpret_cast<int*>(place) = value;
  return cudaSuccess;
}

TEST(old_machines, an_old_driver_leaves_the_cpu_and_is_named_with_the_version_needed) {
  expect_cpu_and_a_cause(
      [](std::string_view name, arguments const& given) -> int {
        return name == "cudaDriverGetVersion" ? answer_with(given[0], 12'040)
                                              : int{cudaErrorInsufficientDriver};
      },
      "supports CUDA 12.4, but this library needs CUDA " + std::to_string(CUDART_VERSION / 1000));
}

TEST(old_machines, an_old_gpu_leaves_the_cpu_and_is_named) {
  expect_cpu_and_a_cause(
      [](std::string_view name, arguments const& given) -> int {
        if (name == "cudaGetDevice") return answer_with(given[0], 0);
        if (name != "cudaDeviceGetAttribute") return cudaErrorNoKernelImageForDevice;
        return answer_with(given[0], static_cast<int>(given[1]) == cudaDevAttrComputeCapabilityMajor ? 6 : 1);
      },
      "compute capability 6.1, but this library was built for");
}

}  // namespace
}  // namespace muster::test
