// A scan in the KITTI format, as an array of its 16-byte points.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "../samples/scan_file.hpp"

namespace kitti {

struct point {
  float x, y, z;
  float reflectance;
};

inline std::vector<point> read(std::string const& path) {
  lidar::scan const scan = lidar::read(path, 4);
  std::vector<point> points(scan.size());
  std::memcpy(points.data(), scan.values.data(), points.size() * sizeof(point));
  return points;
}

}  // namespace kitti
