// Makes each allocation of each function fail in turn. This program replaces the allocators, so it stands
// alone.
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>

#include "properties/trial.hpp"
#include "support/gpu.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): glibc's own
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t bytes);
extern "C" void __libc_free(void* memory);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

std::atomic<bool> watching{false};
std::atomic<long> until_failure{0};
std::array<std::atomic<void*>, 1024> live{};

void replace_live(void* old, void* with) {
  for (std::atomic<void*>& slot : live) {
    if (void* expected = old; slot == old && slot.compare_exchange_strong(expected, with)) return;
  }
}

}  // namespace

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  if (watching && until_failure-- == 0) return nullptr;
  void* const memory = __libc_memalign(alignment, bytes);
  if (watching) replace_live(nullptr, memory);
  return memory;
}

extern "C" void free(void* memory) noexcept {
  if (watching && memory != nullptr) replace_live(memory, nullptr);
  __libc_free(memory);
}

void* operator new(std::size_t bytes) {
  if (void* const memory = aligned_alloc(alignof(std::max_align_t), bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { free(memory); }

namespace muster::test {
namespace {

/// Returns how many allocations were made to fail.
long fail_in_turn(trial const& task, device_array<std::byte>* arena, policy const& where) {
  trial_memory memory(task, arena);
  memory.load();
  memory.call(where);  // whatever is kept from the first call is no leak
  for (long turn = 0;; ++turn) {
    memory.load();
    bool threw = false;
    until_failure = turn;
    watching = true;
    try {
      memory.call(where);
    } catch (std::bad_alloc const&) {
      threw = true;
    }
    long const unused = until_failure.exchange(-1);
    trim_scratch();
    watching = false;
    bool leaked = false;
    for (std::atomic<void*>& slot : live) leaked |= slot.exchange(nullptr) != nullptr;
    EXPECT_FALSE(leaked) << task.description << ", allocation " << turn;
    EXPECT_TRUE(memory.holds(threw ? &operand::before : &operand::after)) << "allocation " << turn;
    if (unused >= 0 || testing::Test::HasFailure()) return turn;
  }
}

template <class Check>
void for_each_trial(std::uint64_t rounds, Check check) {
  for (std::uint64_t seed = 0; seed < rounds * trial_kinds; ++seed) {
    if (trial const task = make_trial(seed, seed / trial_kinds % 4 == 0 ? 70'000 : 300); !task.overflows)
      check(task);
  }
}

TEST(allocations, any_may_fail_on_the_cpu) {
  long failures = 0;
  for_each_trial(8, [&](trial const& task) { failures += fail_in_turn(task, nullptr, cpu); });
  EXPECT_GT(failures, 200);
}

TEST(allocations, small_sorts_and_reductions_make_none) {
  struct point {
    float x;
    float y;
  };
  std::vector<point> points(100);
  std::vector<float> values(1000, 1);
  auto const calls = [&] {
    sort(values);
    sort_by(points, &point::y, descending(&point::x));
    return sum(values) + argmax(values)->value + max(points, &point::x).value();
  };
  calls();  // the first finds out about the process
  until_failure = 0;
  watching = true;
  float const found = calls();
  watching = false;
  EXPECT_EQ(until_failure.exchange(-1), 0);
  EXPECT_EQ(found, 1001);
}

using gpu_allocations = gpu_test;

TEST_F(gpu_allocations, any_on_the_host_may_fail) {
  device_array<std::byte> arena;
  for_each_trial(4, [&](trial const& task) { fail_in_turn(task, &arena, automatic); });
}

TEST_F(gpu_allocations, any_may_fail_in_a_sort_in_pieces) {
  for (std::uint64_t const seed : {0, 1, 10, 20}) {
    trial const task = make_trial(seed, 20'000);
    workspace half(task.operands[0].before.size() / 2 + 4096);
    EXPECT_GT(fail_in_turn(task, nullptr, gpu.with(half)), 0);
  }
}

TEST_F(gpu_allocations, the_one_on_the_gpu_may_fail) {
  struct : scratch_resource {
    void* allocate(stream_handle /*stream*/, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
      return nullptr;
    }
    void deallocate(stream_handle /*stream*/, void* /*memory*/, std::size_t /*bytes*/,
                    std::size_t /*alignment*/) noexcept override {
      ADD_FAILURE();
    }
  } exhausted;
  device_array<std::byte> arena;
  for_each_trial(4, [&](trial const& task) {
    trial_memory memory(task, &arena);
    memory.load();
    if (scratch_bytes([&](policy const& how) { memory.call(how); }) > 0) {
      EXPECT_THROW(memory.call(automatic.with(exhausted)), out_of_memory) << task.description;
      EXPECT_TRUE(memory.holds(&operand::before));
    }
    memory.call(automatic);
    EXPECT_TRUE(memory.holds(&operand::after));
  });
}

}  // namespace
}  // namespace muster::test
