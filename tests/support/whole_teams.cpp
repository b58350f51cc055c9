// Tests run beside each other, often with more threads than cores. The library would soon give up its teams.
#include "core/team_account.hpp"

namespace muster::test {
namespace {

[[maybe_unused]] bool const is_closed = (core::keep_team_account(false), true);

}  // namespace
}  // namespace muster::test
