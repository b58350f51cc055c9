// What the library asks of the process that it finds itself in.
#pragma once

#include <cstddef>
#include <mutex>

#include <muster/detail/config.hpp>

namespace muster::core {

/// Guards the little state that every call may touch. `fork()` takes it too, so a child never finds it locked
/// by a thread that does not exist there.
std::mutex& process_mutex();

/// How many calls of `fork()` lie between this process and the last `exec`, as far as the library can tell.
int fork_depth();

/// Whether this thread called `fork()` while others ran. GNU OpenMP would wait for those for ever.
MUSTER_API bool has_lost_its_threads();

/// Whether the address space has room for the stacks of a team. OpenMP ends the process if it has not.
MUSTER_API bool can_map_thread_stacks(std::size_t threads);

/// The bytes left on this thread's stack. Zero on a stack that the system does not know, such as a fiber's.
std::size_t free_stack_bytes();

/// Whether the host can read the address. It costs a system call, and is true if the system will not say.
bool is_readable(void const* address);

}  // namespace muster::core
