// Sorts the points of a LiDAR scan by height, finds the highest, and sums the reflectance.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <muster/muster.hpp>

#include "parse_count.hpp"
#include "scan_file.hpp"

namespace {

/// A struct's size is fixed and a file's points vary, so the sort moves the keys and the row they came from.
struct point {
  float z;
  float reflectance;
  std::size_t row;
};

constexpr char const* usage =
    "usage: lidar_scan [FILE] [--fields N] [--force] [--cpu] [--by z|reflectance] [--output FILE]\n"
    "  FILE      a scan, as bare little-endian floats. Without it, a synthetic scan is made.\n"
    "  --fields  floats a point in FILE: x, y, z, any reflectance, then others (default: 4, as in KITTI)\n"
    "  --force   read FILE as told, even if its values suggest otherwise\n"
    "  --cpu     use the CPU even if there is a GPU\n"
    "  --by      the member to sort by (default: z)\n"
    "  --output  write the sorted scan, with every field\n";

struct options {
  std::string input;
  std::string output;
  std::string by = "z";
  std::size_t fields = 4;
  bool force = false;
  bool cpu = false;
  bool help = false;

  bool has_reflectance() const { return fields > 3; }
};

options parse(std::vector<std::string> const& words) {
  options chosen;
  for (auto word = words.begin(); word != words.end(); ++word) {
    auto const value = [&] {
      if (word + 1 == words.end()) throw std::runtime_error(*word + " needs a value");
      return *++word;
    };
    if (*word == "--help" || *word == "-h") {
      chosen.help = true;
    } else if (*word == "--cpu") {
      chosen.cpu = true;
    } else if (*word == "--force") {
      chosen.force = true;
    } else if (*word == "--fields") {
      chosen.fields = sample::parse_count(value(), 1024);
    } else if (*word == "--by") {
      chosen.by = value();
    } else if (*word == "--output") {
      chosen.output = value();
    } else if (word->empty() || word->front() == '-' || !chosen.input.empty()) {
      throw std::runtime_error("unexpected argument '" + *word + "'; try --help");
    } else {
      chosen.input = *word;
    }
  }
  if (chosen.by != "z" && chosen.by != "reflectance") throw std::runtime_error("--by takes z or reflectance");
  if (chosen.fields < 3) throw std::runtime_error("--fields must be at least 3, for x, y and z");
  if (chosen.fields != 4 && chosen.input.empty()) throw std::runtime_error("--fields needs a FILE");
  if (chosen.by == "reflectance" && !chosen.has_reflectance()) {
    throw std::runtime_error("points of 3 fields have no reflectance to sort by");
  }
  return chosen;
}

/// One turn of a 64-beam scanner, 1.7 m above flat ground, inside a wall of uneven distance.
lidar::scan synthetic_scan() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0, 1);
  std::vector<float> values;
  for (int beam = 0; beam < 64; ++beam) {
    float const slope = 0.035F - 0.0075F * static_cast<float>(beam);
    for (int step = 0; step < 2000; ++step) {
      float const angle = 0.00314159F * static_cast<float>(step);
      float const wall = 30 + 15 * std::sin(3 * angle) + unit(random);
      float const range = slope < 0 ? std::fmin(wall, -1.7F / slope) : wall;
      values.insert(values.end(),
                    {range * std::cos(angle), range * std::sin(angle), range * slope, unit(random)});
    }
  }
  return {4, std::move(values)};
}

std::vector<point> points_of(lidar::scan const& scan) {
  std::vector<point> points(scan.size());
  for (std::size_t row = 0; row < scan.size(); ++row) {
    points[row] = {scan[row][2], scan.fields > 3 ? scan[row][3] : 0, row};
  }
  return points;
}

lidar::scan rows_of(lidar::scan const& scan, std::vector<point> const& points) {
  std::vector<float> values;
  values.reserve(scan.values.size());
  for (point const& each : points) values.insert(values.end(), scan[each.row], scan[each.row] + scan.fields);
  return {scan.fields, std::move(values)};
}

template <class Step>
void timed(char const* name, Step step) {
  auto const start = std::chrono::steady_clock::now();
  step();
  std::chrono::duration<double, std::milli> const took = std::chrono::steady_clock::now() - start;
  std::printf("  %-22s %9.3f ms\n", name, took.count());
}

/// The same calls serve a `std::vector` and a `muster::device_array`.
template <class Points>
void analyse(muster::policy const& where, Points& points, Points& sorted, options const& chosen) {
  float point::* const key = chosen.by == "z" ? &point::z : &point::reflectance;
  muster::indexed<float> highest{};
  float reflectance = 0;
  auto const find = [&] { highest = muster::argmax(where, points, &point::z).value(); };
  auto const add = [&] { reflectance = muster::sum(where, points, &point::reflectance); };
  auto const sort = [&] { muster::sort_into(where, points, sorted, key); };

  timed("first use of each call", [&] { find(), add(), sort(); });
  timed("find the highest", find);
  if (chosen.has_reflectance()) timed("sum the reflectance", add);
  timed(("sort by " + chosen.by).c_str(), sort);
  std::printf("highest point: index %zu, z = %.9g\n", highest.index, highest.value);
  if (chosen.has_reflectance()) std::printf("total reflectance: %.9g\n", reflectance);
}

void run(options const& chosen) {
  lidar::scan const scan =
      chosen.input.empty() ? synthetic_scan() : lidar::read(chosen.input, chosen.fields, chosen.force);
  std::vector<point> points = points_of(scan);
  std::vector<point> sorted(points.size());
  bool const on_gpu = !chosen.cpu && muster::gpu_available();
  std::printf("%zu points from %s, on %s\n", points.size(),
              chosen.input.empty() ? "a synthetic scan" : chosen.input.c_str(),
              on_gpu ? muster::gpu_name().c_str() : "the CPU");
  if (on_gpu) {
    muster::device_array<point> device_sorted(points.size());
    muster::device_array<point> device_points;
    timed("copy to the GPU", [&] { device_points = muster::device_array<point>(points); });
    analyse(muster::gpu, device_points, device_sorted, chosen);
    sorted = device_sorted.to_vector();
  } else {
    analyse(muster::cpu, points, sorted, chosen);
  }
  if (chosen.output.empty()) return;
  lidar::write(chosen.output, rows_of(scan, sorted));
  std::printf("wrote %s\n", chosen.output.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    options const chosen = parse({argv + 1, argv + argc});
    if (chosen.help) {
      std::printf("%s", usage);
    } else {
      run(chosen);
    }
    return 0;
  } catch (std::exception const& error) {
    static_cast<void>(std::fprintf(stderr, "lidar_scan: %s\n", error.what()));
    return 1;
  }
}
