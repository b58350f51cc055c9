// What queued calls find, and who hears of it.
#include <sys/wait.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <list>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"

namespace application {
using namespace muster;
static_assert(std::is_same_v<decltype(wait(nullptr)), pid_t>);
}  // namespace application

namespace muster::test {
namespace {

TEST(waiting, the_default_stream_needs_no_gpu) {
  device_array values(std::vector{2, 1});
  sort(on(nullptr), values);
  muster::wait(nullptr);
  EXPECT_EQ(values.to_vector(), (std::vector{1, 2}));
}

struct bad_input {
  device_array<std::int64_t> values{
      std::vector<std::int64_t>(100'000, std::numeric_limits<std::int64_t>::max())};
  device_array<int> zeros{100'000};
  device_array<int> offsets{std::vector{0, 7, 3}};
  device_array<std::int64_t> sums{50'000};

  void bad_order(policy const& how) { permute(how, zeros, values); }
  void bad_offsets(policy const& how) { segmented_sort_by(how, values, segments(offsets)); }
  void overflow(policy const& how) { segmented_sum(how, values, rows(2), sums); }
};

using gpu_waiting = gpu_test;

TEST_F(gpu_waiting, throws_each_finding_once_and_only_for_its_stream) {
  bad_input input;
  stream const queue;
  stream const other;
  input.bad_order(on(queue));
  queue.wait();
  wait(other);
  EXPECT_EQ(sum(input.zeros), 0);
  EXPECT_TRUE(
      refuses([&] { wait(queue); }, "muster::wait: a call queued earlier found that the order is no"));
  wait(queue);
  input.overflow(on(queue));
  EXPECT_THROW(wait(queue), std::overflow_error);
  input.bad_offsets(on(queue));
  input.overflow(on(queue));
  EXPECT_TRUE(refuses([&] { wait(queue); }, "pass the end of the input; another, that a sum does not fit"));
  wait(queue);
}

TEST_F(gpu_waiting, any_call_that_waits_for_the_stream_throws_too) {
  bad_input input;
  stream const queue;
  std::vector on_host{2, 1};
  device_array<int> const few(3);
  std::vector<std::pair<stream_handle, std::function<void()>>> const calls{
      {queue.get(), [&] { static_cast<void>(sum(on(queue), few)); }},
      {queue.get(), [&] { static_cast<void>(argmax(on(queue), input.zeros)); }},
      {queue.get(), [&] { sort(on(queue), on_host); }},
      {nullptr, [&] { sort(input.zeros); }},
      {nullptr, [&] { static_cast<void>(few.to_vector()); }}};
  for (auto const& [handle, call] : calls) {
    input.bad_offsets(on(handle));
    sort(on(handle), input.zeros);  // it does not wait, so it does not throw
    EXPECT_TRUE(refuses(call, "a call queued earlier found that the offsets decrease"));
    call();
  }
}

TEST_F(gpu_waiting, a_call_that_throws_an_earlier_finding_has_changed_nothing) {
  bad_input input;
  stream const queue;
  device_array const order(std::vector{1, 2, 0});
  device_array on_device(std::vector{10, 20, 30});
  std::vector on_host{1, 2, 3};
  input.bad_offsets(on(queue));
  EXPECT_TRUE(refuses([&] { permute(on(queue), order, on_host, on_device); }, "queued earlier"));
  input.bad_offsets(on(nullptr));
  EXPECT_TRUE(refuses([&] { permute(order, on_device); }, "queued earlier"));
  EXPECT_EQ(on_host, (std::vector{1, 2, 3}));
  EXPECT_EQ(on_device.to_vector(), (std::vector{10, 20, 30}));
}

TEST_F(gpu_waiting, a_graph_reports_each_replay_to_its_own_stream_or_to_any_wait) {
  bad_input input;
  stream const queue;
  stream const other;
  graph const bad(queue, [&] { input.bad_order(on(queue)); });
  wait(queue);
  bad.replay();
  EXPECT_EQ(sum(on(other), input.zeros), 0);
  EXPECT_TRUE(refuses([&] { static_cast<void>(sum(on(queue), input.zeros)); }, "no permutation"));
  bad.replay();
  EXPECT_TRUE(refuses([&] { wait(other); }, "no permutation"));
  wait(queue);
}

TEST_F(gpu_waiting, findings_on_more_streams_than_the_log_holds_are_still_said) {
  bad_input input;
  std::list<stream> const queues(520);
  for (stream const& queue : queues) {
    if (&queue != &queues.back()) input.bad_order(on(queue));
    if (&queue == &queues.back()) input.bad_offsets(on(queue));
    queue.wait();
  }
  std::vector on_host{2, 1};
  sort(gpu, on_host);  // its stream is none of the application's
  EXPECT_TRUE(refuses([&] { wait(queues.back()); }, "the offsets decrease"));
  int said = 0;
  for (stream const& queue : queues) said += refuses([&] { wait(queue); }, "no permutation") ? 1 : 0;
  EXPECT_EQ(said, 500);
}

}  // namespace
}  // namespace muster::test
