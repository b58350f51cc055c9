#include "gpu/runtime/scratch_arena.hpp"

#include <gtest/gtest.h>

#include <array>

namespace muster::test {
namespace {

using gpu_backend::scratch_arena;

TEST(scratch_arenas, a_sizing_pass_counts_the_most_that_is_in_use_at_once) {
  scratch_arena arena;
  arena.take<char>(1);
  std::size_t const before = arena.used();
  arena.take<double>(100);
  arena.rewind(before);
  arena.take<int>(64);
  EXPECT_EQ(arena.used(), 512);
  EXPECT_EQ(arena.peak(), 1280);
}

TEST(scratch_arenas, taking_more_than_was_counted_throws) {
  std::array<std::byte, 512> memory{};
  scratch_arena arena(memory.data(), memory.size());
  EXPECT_EQ(arena.take<std::byte>(10), memory.data());
  EXPECT_THROW(arena.take<std::byte>(257), std::logic_error);
  EXPECT_EQ(arena.take<std::byte>(256), memory.data() + 256);
  EXPECT_THROW(arena.take<std::byte>(1), std::logic_error);
}

}  // namespace
}  // namespace muster::test
