// A contest on one thread against one peer, which also gives the answer to match.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#include "contest.hpp"
#include "host_fixture.hpp"

namespace bench {

/// Each entrant leaves its answer in `found`, and the peer's first is the one to match.
template <class Answer>
void hold_duel(referee const& hold, Answer& found, std::function<void()> const& reset,
               std::function<void()> const& with_muster, entrant peer) {
  reset();
  peer.run();
  peer.is_right = [&found, expected = found] { return found == expected; };
  on_one_thread([&] { hold({clock_kind::host, 0, reset, {"muster", with_muster, peer.is_right}, {peer}}); });
}

template <class Make>
auto generate(std::size_t count, Make make) {
  std::vector<decltype(make(count))> elements(count);
  for (std::size_t i = 0; i < count; ++i) elements[i] = make(i);
  return elements;
}

/// A random number of either sign with so few bits that thousands add up without rounding. A plain loop's
/// sums are then a reference for exact ones.
template <class T>
T short_value(std::size_t i) {
  constexpr int bits = sizeof(T) == 8 ? 40 : 13;
  auto const whole = static_cast<T>(static_cast<std::int64_t>(scramble(i)) >> (64 - bits));
  return std::is_integral_v<T> ? whole : whole / (std::int64_t{1} << bits);
}

}  // namespace bench
