// Runs the lidar_scan sample as a user would, on files made here.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

// The build gives the command, quoted for the shell. The linter does not.
#ifndef LIDAR_SCAN
#define LIDAR_SCAN "lidar_scan"
#endif
constexpr char const* program = LIDAR_SCAN;

using namespace std::string_literals;
using point = std::vector<float>;
using scan = std::vector<point>;

/// Sixteen beams that fire in turn, alternately low and high. After x, y and z come reflectance, the beam, a
/// normal's x and y, and a time.
scan make_scan(std::size_t count, std::size_t fields) {
  std::mt19937 random(1);
  auto const unit = [&] { return static_cast<float>(random() >> 8) / (1 << 24); };
  scan points;
  for (std::size_t i = 0; i < count; ++i) {
    auto const beam = static_cast<float>(i % 16);
    float const angle = 0.3F + 0.01F * static_cast<float>(i);
    float const range = 5 + 40 * unit();
    float const slope = 0.01F * beam - (i % 2 == 0 ? 0.2F : 0.055F);
    points.push_back({range * std::cos(angle), range * std::sin(angle), range * slope,
                      std::floor(64 * unit()) / 64, beam, unit() - 0.5F, unit() - 0.5F, 1e9F + 64 * angle});
    points.back().resize(fields);
  }
  return points;
}

scan sorted_by(scan points, std::size_t field) {
  std::stable_sort(points.begin(), points.end(), [&](point const& a, point const& b) {
    return std::isnan(b[field]) ? !std::isnan(a[field]) : a[field] < b[field];
  });
  return points;
}

template <class Number = float>
std::string bytes_of(scan const& points, Number scale = 1) {
  std::string bytes;
  for (point const& each : points) {
    for (float const value : each) {
      Number const number =
          scale == 1 ? static_cast<Number>(value) : static_cast<Number>(static_cast<double>(value) * scale);
      bytes.append(reinterpret_cast<char const*>(&number), sizeof number);
    }
  }
  return bytes;
}

std::string swap_bytes(std::string bytes, std::size_t width) {
  for (std::size_t i = 0; i < bytes.size(); i += width) std::reverse(&bytes[i], &bytes[i] + width);
  return bytes;
}

std::string fields_option(std::size_t fields) { return " --fields " + std::to_string(fields); }

/// The parameter is the option that picks the processor.
class lidar_scan : public testing::TestWithParam<char const*> {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void write(std::string const& name, std::string const& bytes) const {
    std::ofstream(folder + "/" + name, std::ios::binary) << bytes;
  }

  std::string read(std::string const& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(folder + "/" + name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  void expect(int status, std::string const& arguments, std::initializer_list<std::string> phrases) const {
    std::string const command =
        "cd '" + folder + "' && " + program + " " + GetParam() + " " + arguments + " >log 2>&1";
    int const result = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    std::string const log = read("log");
    SCOPED_TRACE("lidar_scan " + arguments + "\n" + log);
    EXPECT_EQ(WIFEXITED(result) ? WEXITSTATUS(result) : -1, status);
    for (std::string const& phrase : phrases) EXPECT_NE(log.find(phrase), std::string::npos) << phrase;
  }

  void expect_sorted(scan const& points, std::string const& options = "", std::size_t key = 2) const {
    write("scan.bin", bytes_of(points));
    std::filesystem::remove(folder + "/sorted.bin");
    expect(0, "scan.bin --output sorted.bin " + options + fields_option(points[0].size()),
           {std::to_string(points.size()) + " points from"});
    EXPECT_TRUE(read("sorted.bin") == bytes_of(sorted_by(points, key)));
  }

  void expect_refused(std::string const& bytes, std::string const& cause,
                      std::string const& options = "") const {
    write("scan.bin", bytes);
    expect(1, "scan.bin --output refused.bin " + options, {cause});
    EXPECT_FALSE(std::filesystem::exists(folder + "/refused.bin"));
  }

  std::string folder = testing::TempDir() + "lidar_scan_XXXXXX";
};

INSTANTIATE_TEST_SUITE_P(on, lidar_scan, testing::Values("", "--cpu"),
                         [](auto const& way) { return way.index == 0 ? "gpu_if_any" : "cpu"; });

TEST_P(lidar_scan, reports_and_sorts_two_points) {
  point const high{1, 2, 48.25F, 0.125F};
  point const low{3, 4, -1.5F, 0.5F};
  write("two.bin", bytes_of({high, low}));
  expect(0, "two.bin --output two.bin", {"2 points", "index 0, z = 48.25\n", "reflectance: 0.625\n"});
  EXPECT_EQ(read("two.bin"), bytes_of({low, high}));
}

TEST_P(lidar_scan, makes_a_scan_that_it_can_read) {
  expect(0, "--output made.bin", {"128000 points from a synthetic scan"});
  expect(0, "made.bin", {"128000 points from made.bin"});
}

TEST_P(lidar_scan, keeps_whole_points_of_any_width) {
  for (std::size_t const fields : {3, 4, 5, 6, 8, 21}) {
    scan points = make_scan(1000, fields);
    points[617][2] = 19.5F;
    expect_sorted(points);
    expect(0, "scan.bin" + fields_option(fields), {"index 617, z = 19.5\n"});
    if (fields == 3) {
      EXPECT_EQ(read("log").find("reflectance"), std::string::npos);
      continue;
    }
    // Sixty-fourths add exactly.
    float total = 0;
    for (point const& each : points) total += each[3];
    std::ostringstream line;
    line.precision(9);
    line << "reflectance: " << total << "\n";
    expect(0, "scan.bin" + fields_option(fields), {line.str()});
    expect_sorted(points, "--by reflectance", 3);
  }
}

TEST_P(lidar_scan, accepts_any_order_and_few_points) {
  scan points = make_scan(1000, 5);
  std::shuffle(points.begin(), points.end(), std::mt19937(1));
  expect_sorted(points);
  expect_sorted(sorted_by(points, 2));
  expect_sorted(sorted_by(points, 3));
  for (std::size_t const count : {1, 3, 13, 40}) expect_sorted(make_scan(count, 5));
}

TEST_P(lidar_scan, accepts_missing_returns_and_constant_fields) {
  for (float const filler :
       {0.0F, std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::max()}) {
    scan points = make_scan(1000, 4);
    for (std::size_t i = 0; i < points.size(); i += 3) points[i].assign(4, filler);
    expect_sorted(points);
  }
  for (std::size_t field = 0; field < 4; ++field) {
    scan points = make_scan(1000, 4);
    for (point& each : points) each[field] = 0;
    expect_sorted(points);
  }
  expect_sorted(scan(100, point(4, 0)));
}

TEST_P(lidar_scan, accepts_any_bits_in_other_fields) {
  std::mt19937 random(1);
  scan points = make_scan(1000, 5);
  for (point& each : points) {
    auto const colour = static_cast<std::uint32_t>(random());
    std::memcpy(&each[4], &colour, sizeof colour);
  }
  expect_sorted(points);
  expect_refused(bytes_of(points), "try --fields 5");
}

TEST_P(lidar_scan, names_the_right_number_of_fields) {
  for (std::size_t fields = 3; fields <= 8; ++fields) {
    // 840 points fill whole points of every wrong width, so that the length gives nothing away.
    std::string const bytes = bytes_of(make_scan(840, fields));
    for (std::size_t told = 3; told <= 8; ++told) {
      if (told != fields) expect_refused(bytes, "try" + fields_option(fields), fields_option(told));
    }
  }
  expect_refused(bytes_of(make_scan(841, 5)), "5 floats a point, not 4");
}

TEST_P(lidar_scan, names_other_numbers) {
  scan const points = make_scan(501, 5);
  expect_refused(bytes_of<double>(points), "hold doubles");
  expect_refused(bytes_of<double>(points, 1.001), "hold doubles");
  expect_refused(bytes_of<double>(scan(100, {1.5F, -2.25F, 0.75F, 0.5F})), "hold doubles");
  expect_refused(swap_bytes(bytes_of(points), 4), "hold big-endian floats");
  expect_refused(swap_bytes(bytes_of<double>(points, 1.001), 8), "hold big-endian doubles");
  expect_refused(bytes_of<std::int32_t>(points, 1000), "hold integers");
  expect_refused(bytes_of<std::int16_t>(make_scan(501, 4), 100), "hold integers");
}

TEST_P(lidar_scan, names_text) {
  for (std::string const text : {"1.5 2.5 3.5 0.5\n", "x,y,z,intensity\r\n1.5,-2.5,3e-2,7\r\n"}) {
    std::string wide = "\xff\xfe";
    for (char const letter : text) wide += {letter, '\0'};
    for (std::string const& bytes :
         {text, "\xef\xbb\xbf" + text, wide, wide.substr(2), swap_bytes(wide, 2)}) {
      expect_refused(bytes, "looks like text");
    }
  }
}

TEST_P(lidar_scan, names_other_formats_even_if_forced) {
  std::string const body = bytes_of(make_scan(100, 4));
  for (auto const& [header, name] : {std::pair{"# .PCD v0.7\nDATA binary\n"s, "PCD"},
                                     {"VERSION .7\n", "PCD"},
                                     {"ply\nformat binary_little_endian 1.0\n", "PLY"},
                                     {"LASF", "LAS or LAZ"},
                                     {"ASTM-E57", "E57"},
                                     {"\x93NUMPY\x01", ".npy"},
                                     {"#ROSBAG V2.0\n", "ROS bag"},
                                     {"PK\x03\x04", "zip archive"},
                                     {"\x1f\x8b\x08\x00"s, "gzip"},
                                     {"\x1f\x8b\x08\x08", "gzip"}}) {
    expect_refused(header + body, name, "--force");
  }
  expect_refused("# .PCD v0.7\nDATA ascii\n1 2 3\n", "PCD");
}

TEST_P(lidar_scan, can_be_overruled) {
  scan points = make_scan(500, 4);
  for (point& each : points) each[2] *= 1e-25F;
  expect_refused(bytes_of(points), "--force");
  expect_sorted(points, "--force");

  write("five.bin", bytes_of(make_scan(400, 5)));
  expect(0, "five.bin --force", {"500 points"});
}

TEST_P(lidar_scan, names_what_is_wrong_with_a_path) {
  std::string const bytes = bytes_of(make_scan(500, 4));
  expect_refused("", "scan.bin is empty");
  expect_refused(bytes.substr(0, 20), "scan.bin is cut off");
  expect_refused(bytes.substr(0, bytes.size() - 1), "scan.bin is cut off");
  expect_refused(bytes.substr(0, bytes.size() - 4), "scan.bin is cut off", "--force");
  expect(1, "missing.bin", {"missing.bin: No such file"});
  expect(1, ".", {"Is a directory"});
  expect(1, "--output nowhere/sorted.bin", {"cannot write nowhere/sorted.bin: No such file"});
}

TEST_P(lidar_scan, names_what_is_wrong_with_an_option) {
  expect(1, "--fast", {"unexpected argument '--fast'"});
  expect(1, "scan.bin --fields", {"--fields needs a value"});
  expect(1, "scan.bin --fields five", {"'five' is not a count"});
  expect(1, "scan.bin --fields 2", {"at least 3"});
  expect(1, "scan.bin --fields 3 --by reflectance", {"no reflectance"});
  expect(1, "--fields 5", {"needs a FILE"});
}

}  // namespace
