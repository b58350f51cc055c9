#include "core/team_account.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

namespace muster::core {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using std::chrono::steady_clock;

/// The part of its time that work alone pays off.
constexpr int repayment_divisor = 8;
/// A share of member keys takes 4 to 15 microseconds.
constexpr nanoseconds paid_by_a_share = nanoseconds(8us) / repayment_divisor;
/// About a time slice, so that a lone stall on an idle machine changes nothing.
constexpr nanoseconds most_credit = 5ms;
/// A process that was stopped has lost nothing to its team.
constexpr nanoseconds most_debt = 50ms;

std::atomic<bool> is_account_kept{true};
/// An update that is lost to another thread's costs only a little time.
std::atomic<nanoseconds> balance{0ns};
thread_local std::optional<steady_clock::time_point> alone_since;

nanoseconds get_balance() { return balance.load(std::memory_order_relaxed); }
void set_balance(nanoseconds value) { balance.store(value, std::memory_order_relaxed); }

}  // namespace

bool may_use_team(std::size_t shares) {
  stop_working_alone();
  nanoseconds const debt = -get_balance();
  if (debt <= 0ns) return true;
  if (shares < static_cast<std::size_t>(debt / paid_by_a_share)) {
    alone_since = steady_clock::now();
    return false;
  }
  set_balance(0ns);  // this work alone would have paid it off
  return true;
}

void stop_working_alone() noexcept {
  // The balance is the quicker to read. A start that this leaves behind only ends the next debt sooner.
  if (get_balance() >= 0ns || !alone_since) return;
  set_balance(std::min(get_balance() + (steady_clock::now() - *alone_since) / repayment_divisor, 0ns));
  alone_since.reset();
}

void record_team(nanoseconds elapsed, nanoseconds worked) {
  if (is_account_kept) set_balance(std::clamp(get_balance() + worked - elapsed, -most_debt, most_credit));
}

void keep_team_account(bool is_kept) {
  is_account_kept = is_kept;
  set_balance(0ns);
  alone_since.reset();
}

}  // namespace muster::core
