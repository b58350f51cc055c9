// The CPU's vector loops load whole records to get at one member, and must still stop at the array's end.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include <muster/muster.hpp>

namespace muster::test {
namespace {

template <class T, std::size_t Before>
struct last_member {
  T others[Before];
  T key;
};

template <class T, std::size_t Before>
void check(std::byte* end) {
  using item = last_member<T, Before>;
  for (std::size_t count = 1; count <= 128; ++count) {
    span const items(reinterpret_cast<item*>(end) - count, count);
    for (item& each : items) each = {{9}, 1};
    EXPECT_EQ(sum(cpu, items, &item::key), count);
  }
}

TEST(cpu_members, may_end_where_readable_memory_does) {
  auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* const pages = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  std::byte* const end = static_cast<std::byte*>(pages) + page;
  ASSERT_EQ(mprotect(end, page, PROT_NONE), 0);
  auto const check_strides = [&](auto key) {
    check<decltype(key), 1>(end);
    check<decltype(key), 2>(end);
    check<decltype(key), 3>(end);
  };
  check_strides(std::uint8_t{});
  check_strides(std::uint16_t{});
  check_strides(std::uint32_t{});
  check_strides(std::uint64_t{});
  EXPECT_EQ(munmap(pages, 2 * page), 0);
}

}  // namespace
}  // namespace muster::test
