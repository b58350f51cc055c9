#include "core/team_account.hpp"

#include <algorithm>
#include <atomic>

namespace muster::core {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// A share takes 4 to 15 microseconds.
constexpr nanoseconds paid_by_a_share = 1us;
/// About a time slice, so that a lone stall on an idle machine changes nothing.
constexpr nanoseconds most_credit = 5ms;
/// A process that was stopped has lost nothing to its team.
constexpr nanoseconds most_debt = 50ms;

std::atomic<bool> is_account_kept{true};
/// An update that is lost to another thread's costs only a little time.
std::atomic<nanoseconds> balance{0ns};

nanoseconds get_balance() { return balance.load(std::memory_order_relaxed); }
void set_balance(nanoseconds value) { balance.store(value, std::memory_order_relaxed); }

}  // namespace

bool may_use_team(std::size_t shares) {
  nanoseconds const debt = -get_balance();
  if (debt <= 0ns) return true;
  bool const pays_off = shares >= static_cast<std::size_t>(debt / paid_by_a_share);
  set_balance(pays_off ? 0ns : static_cast<nanoseconds::rep>(shares) * paid_by_a_share - debt);
  return pays_off;
}

void record_team(nanoseconds elapsed, nanoseconds worked) {
  if (is_account_kept) set_balance(std::clamp(get_balance() + worked - elapsed, -most_debt, most_credit));
}

void keep_team_account(bool is_kept) {
  is_account_kept = is_kept;
  set_balance(0ns);
}

}  // namespace muster::core
