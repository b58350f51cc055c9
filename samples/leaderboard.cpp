// The best players of a million games, and each team's total, with no sort in sight.
#include <cstdint>
#include <cstdio>
#include <vector>

#include <muster/muster.hpp>

struct game {
  std::uint32_t player;
  std::uint16_t team;
  std::uint16_t seconds;
  std::int32_t score;
};

int main() {
  std::vector<game> games(1'000'000);
  for (std::uint32_t i = 0; i < games.size(); ++i) {
    games[i] = {i, static_cast<std::uint16_t>(i % 3), static_cast<std::uint16_t>(60 + i % 541),
                static_cast<std::int32_t>(i * 37 % 1000)};
  }

  // The highest score wins, then the shortest time, then whoever played first.
  std::vector<game> best(3);
  muster::top_k(games, best, &game::score, muster::descending(&game::seconds));
  for (game const& each : best)
    std::printf("player %u: %d points in %d s\n", each.player, each.score, each.seconds);

  std::vector<std::uint16_t> teams(10);
  std::vector<std::int64_t> totals(10);
  std::size_t const found = muster::sum_by_key(games, teams, totals, &game::team, &game::score);
  for (std::size_t i = 0; i < found; ++i) std::printf("team %d: %ld points\n", teams[i], totals[i]);
}
