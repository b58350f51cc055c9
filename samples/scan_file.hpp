// LiDAR scans as KITTI, nuScenes and Waymo tools write them: a bare run of points, each a few floats.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "scan_format.hpp"
#include "scan_layout.hpp"

namespace lidar {

/// Each point is `fields` values: x, y, z, then any reflectance, then whatever else the scanner records.
struct scan {
  std::size_t fields;
  std::vector<float> values;

  std::size_t size() const { return values.size() / fields; }
  float const* operator[](std::size_t row) const { return &values[row * fields]; }
};

/// Why `bytes` are unlikely to be points of `fields` floats. Unlike a header, such evidence can mislead.
inline std::optional<std::string> doubt(std::string_view bytes, std::size_t fields) {
  if (is_text(bytes)) return "looks like text, not binary floats";
  // The layout says which values are coordinates. Other fields may hold any bits, such as a packed colour.
  std::size_t const likely = likely_fields(bytes, fields);
  if (auto const numbers = other_numbers(bytes, likely)) {
    return "seems to hold " + *numbers + ", not little-endian 32-bit floats";
  }
  if (likely == fields) return std::nullopt;
  return "seems to have " + std::to_string(likely) + " floats a point, not " + std::to_string(fields) +
         ": try --fields " + std::to_string(likely);
}

inline scan read(std::string const& path, std::size_t fields, bool force = false) {
  std::error_code failure;
  std::size_t const size = std::filesystem::file_size(path, failure);
  if (failure) throw std::runtime_error("cannot read " + path + ": " + failure.message());
  if (size == 0) throw std::runtime_error(path + " is empty");

  scan result{fields, std::vector<float>((size + sizeof(float) - 1) / sizeof(float))};
  char* const bytes = reinterpret_cast<char*>(result.values.data());
  std::ifstream file(path, std::ios::binary);
  file.read(bytes, static_cast<std::streamsize>(size));
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));

  // A file of the wrong kind usually has the wrong length too, so the length is blamed last.
  std::string_view const start = std::string_view(bytes, size).substr(0, std::size_t{1} << 20);
  if (auto const format = other_format(start)) {
    throw std::runtime_error(path + " is " + *format + ", not a bare run of floats");
  }
  if (auto const cause = force ? std::nullopt : doubt(start, fields)) {
    throw std::runtime_error(path + " " + *cause + " (--force overrules this check)");
  }
  if (std::size_t const point_size = fields * sizeof(float); size % point_size != 0) {
    throw std::runtime_error(path + " is cut off, or needs another --fields: its " + std::to_string(size) +
                             " bytes are not a whole number of " + std::to_string(point_size) +
                             "-byte points");
  }
  return result;
}

/// Writes beside `path` and then renames, so a failure leaves any file that was there, the input included.
inline void write(std::string const& path, scan const& points) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw std::runtime_error("cannot write " + path + ": it is not a regular file");
  }
  std::string const partial = path + ".partial";
  std::ofstream file(partial, std::ios::binary);
  file.write(reinterpret_cast<char const*>(points.values.data()),
             static_cast<std::streamsize>(points.values.size() * sizeof(float)));
  file.close();
  if (file && std::rename(partial.c_str(), path.c_str()) == 0) return;
  std::string const cause = std::strerror(errno);
  static_cast<void>(std::remove(partial.c_str()));
  throw std::runtime_error("cannot write " + path + ": " + cause);
}

}  // namespace lidar
