// The names that the examples in the docs take for granted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <muster/muster.hpp>

struct vec3 {
  float x, y, z;
};

struct particle {
  vec3 position;
  std::array<float, 3> velocity;
  float mass;
  std::uint32_t cell;
};

extern std::vector<particle> particles;
extern std::vector<float> values;
extern muster::stream_handle stream;
