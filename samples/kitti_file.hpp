// LiDAR scans in the KITTI format: a bare run of points, each four little-endian floats.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace kitti {

struct point {
  float x, y, z;
  float reflectance;
};

inline std::vector<point> read(std::string const& path) {
  std::error_code failure;
  std::uintmax_t const bytes = std::filesystem::file_size(path, failure);
  if (failure) throw std::runtime_error("cannot read " + path + ": " + failure.message());
  if (bytes == 0) throw std::runtime_error(path + " is empty");
  if (bytes % sizeof(point) != 0) {
    throw std::runtime_error(path + " is cut off, or is no KITTI scan: its " + std::to_string(bytes) +
                             " bytes are not a whole number of 16-byte points");
  }
  std::vector<point> points(bytes / sizeof(point));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(points.data()), static_cast<std::streamsize>(bytes));
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  return points;
}

/// Writes beside `path` and then renames, so a failure leaves any file that was there, the input included.
inline void write(std::string const& path, std::vector<point> const& points) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw std::runtime_error("cannot write " + path + ": it is not a regular file");
  }
  std::string const partial = path + ".partial";
  std::ofstream file(partial, std::ios::binary);
  file.write(reinterpret_cast<char const*>(points.data()),
             static_cast<std::streamsize>(points.size() * sizeof(point)));
  file.close();
  if (file && std::rename(partial.c_str(), path.c_str()) == 0) return;
  std::string const cause = std::strerror(errno);
  static_cast<void>(std::remove(partial.c_str()));
  throw std::runtime_error("cannot write " + path + ": " + cause);
}

}  // namespace kitti
