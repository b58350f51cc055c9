#include "core/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <optional>

namespace muster::core {
namespace {

/// A number in /proc/self/stat, by its place in proc(5). This allocates nothing, so `fork()` may call it.
std::optional<unsigned long> process_status(int field) {
  std::array<char, 512> text{};
  int const file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  bool const has_text = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  // The second field is the program's name in brackets, which may hold spaces.
  char const* place = has_text ? std::strrchr(text.data(), ')') : nullptr;
  for (int passed = 2; passed < field && place != nullptr; ++passed) place = std::strchr(place + 1, ' ');
  if (place == nullptr) return std::nullopt;
  return std::strtoul(place, nullptr, 10);
}

/// OpenMP has no call for this. Its variable is a number of kilobytes, unless B, M or G follows.
std::size_t team_stack_bytes() {
  for (char const* const name : {"OMP_STACKSIZE", "GOMP_STACKSIZE", "OMP_STACKSIZE_ALL"}) {
    char const* const setting = std::getenv(name);
    char* unit = nullptr;
    std::size_t const number = setting != nullptr ? std::strtoul(setting, &unit, 10) : 0;
    if (number == 0) continue;
    auto const is_in = [unit](char const* letters) { return std::strpbrk(unit, letters) != nullptr; };
    return number << (is_in("Gg") ? 30U : is_in("Mm") ? 20U : is_in("Kk") || !is_in("Bb") ? 10U : 0U);
  }
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

std::mutex guard;
// These change only while the library is being loaded, and under `guard` in a `fork()`.
int forks = 0;
bool parent_had_threads = false;
bool has_threads_at_fork = false;

/// It runs before the constructors of a program that links the static library, as those may fork.
__attribute__((constructor(101))) void watch_forks() {
  constexpr int flags_field = 9;
  constexpr int threads_field = 20;
  constexpr unsigned long forked_without_exec = 0x40;
  // A child that loads the library only now cannot tell what its parent did.
  parent_had_threads = (process_status(flags_field).value_or(0) & forked_without_exec) != 0;
  forks = parent_had_threads ? 1 : 0;
  pthread_atfork(
      [] {
        guard.lock();
        has_threads_at_fork = process_status(threads_field) != 1UL;
      },
      [] { guard.unlock(); },
      [] {
        ++forks;
        parent_had_threads |= has_threads_at_fork;
        guard.unlock();
      });
}

}  // namespace

std::mutex& process_mutex() { return guard; }

int fork_depth() { return forks; }

// The thread that forked is the child's first, whose id is that of the process.
bool has_lost_its_threads() { return parent_had_threads && syscall(SYS_gettid) == getpid(); }

bool can_map_thread_stacks(std::size_t threads) {
  thread_local std::size_t started = 1;  // OpenMP keeps a team for each thread that has led one
  if (threads <= started) return true;
  std::size_t const bytes =
      threads * team_stack_bytes();  // one more than is needed, for guard pages and tables
  void* const trial = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) return false;
  munmap(trial, bytes);
  started = threads;
  return true;
}

std::size_t free_stack_bytes() {
  thread_local void* lowest = nullptr;
  thread_local std::size_t size = 0;
  if (pthread_attr_t attributes; size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  std::size_t const left =
      reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<std::uintptr_t>(lowest);
  return left < size ? left : 0;
}

bool is_readable(void const* address) {
  char byte = 0;
  iovec const to{&byte, 1};
  iovec const from{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace muster::core
