// Whether teams of threads have lately been worth their meetings. OpenMP waits for every thread, so one that
// the system has descheduled holds up a call of microseconds for milliseconds. What a team saves or loses
// goes into one account for the process. While that is in debt, small work stays on the caller's thread, and
// pays off an eighth of its time. So stalls add about that much under any load.
#pragma once

#include <chrono>
#include <cstddef>

#include <muster/detail/config.hpp>

namespace muster::core {

/// Whether work of `shares`, each worth a thread, may have a team. If not, the thread works alone from now.
MUSTER_API bool may_use_team(std::size_t shares);

/// Pays for the time that this thread has worked alone. Each call ends with it, as only a clock can tell how
/// long a key function takes.
void stop_working_alone() noexcept;

/// `worked` is the sum over the team's threads, and so about what one thread would have taken.
MUSTER_API void record_team(std::chrono::nanoseconds elapsed, std::chrono::nanoseconds worked);

/// For tests, which must reach the parallel code on any machine. Closing the account also forgives its debt.
MUSTER_API void keep_team_account(bool is_kept);

}  // namespace muster::core
