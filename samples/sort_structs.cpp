// Sorts structs by a member, finds a maximum and takes an exact sum. Plain g++ compiles it.
#include <cstdio>
#include <vector>

#include <muster/muster.hpp>

struct planet {
  char name[8];
  float radius_km;
  float mass_earths;
};

int main() {
  std::vector<planet> planets{{"Earth", 6371, 1.0F}, {"Jupiter", 69911, 317.8F}, {"Mars", 3390, 0.107F}};

  muster::sort_by(planets, &planet::radius_km);
  auto const heaviest = muster::max_by(planets, &planet::mass_earths);
  float const mass = muster::sum(planets, &planet::mass_earths);

  std::printf("smallest %s, heaviest %s, %g Earth masses in all\n", planets[0].name, heaviest->name, mass);
}
