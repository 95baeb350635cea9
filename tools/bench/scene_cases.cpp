#include <fmt/core.h>
#include <random>

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/core/time/stopwatch.hpp"
#include "navforge/engine/sim/world/scene/town.hpp"
#include "navforge/tools/bench/cases.hpp"

namespace navforge::bench {
namespace {

constexpr double kBlockM = 50;

// Square blocks of 36 m, between streets of 14 m. The origin is at a crossing.
std::vector<sim::Building> blocks(int side) {
  std::mt19937 random(1);
  std::vector<sim::Building> buildings;
  for (int i = 0; i < side * side; ++i) {
    const Eigen::Vector2i block(i % side - side / 2, i / side - side / 2);
    buildings.push_back({{sim::rectangle(kBlockM * (block.cast<double>().array() + 0.5), {36, 36}, 0)},
                         8.0 + static_cast<double>(random() % 30)});
  }
  return buildings;
}

// Rays start at random crossings of the whole town, so many from each.
BenchFigures time_rays(int side, int64_t count, size_t from_each) {
  const sim::Town town(blocks(side));
  std::mt19937 random(2);
  std::normal_distribution<double> normal;
  std::vector<sim::Line> lines(count);
  const int middle = side / 2;
  const auto street_m = [&] { return kBlockM * (static_cast<int>(random() % side) - middle); };
  for (size_t i = 0; i < lines.size(); ++i) {
    lines[i] = {i % from_each == 0 ? Eigen::Vector3d{street_m(), street_m(), 2} : lines[i - 1].from_m,
                Eigen::Vector3d{normal(random), normal(random), 0.2 * normal(random)}.normalized(), 200};
  }
  const Stopwatch watch;
  const auto hits = std::ranges::count_if(
      lines, [&](const sim::Line& line) { return std::isfinite(town.first_hit(line).range_m); });
  return {{"million_rays_ms", 1e9 * watch.elapsed_s() / static_cast<double>(count)},
          {"hit_percent", 100 * static_cast<double>(hits) / static_cast<double>(count)}};
}

std::string town_scenario(double duration_s) {
  std::string boxes;
  for (const sim::Building& building : blocks(60)) {
    const Eigen::Vector2d middle_m = building.bounds_m().center().head<2>();
    boxes += fmt::format(R"({}{{"position_m": [{}, {}], "size_m": [36, 36, {}]}})", boxes.empty() ? "" : ",",
                         middle_m.x(), middle_m.y(), building.top_m);
  }
  return fmt::format(R"({{"version": 1, "lidar": {{"rings": 32}}, "world": {{"street_detail": true}},
    "trajectory": {{"speed_mps": 10, "segments": [{{"duration_s": {}}}]}}, "surroundings": {{"buildings": [{}]}}}})",
                     duration_s, boxes);
}

}  // namespace

std::vector<BenchCase> scene_cases(double scale, const std::filesystem::path& folder) {
  const double duration_s = std::clamp(10 * scale, 0.1, 100.0);
  write_file(folder / "town.json", town_scenario(duration_s));
  std::vector<BenchCase> cases = {{.name = "lidar-rings",
                                   .command = {this_program(), "run", folder / "town.json", "-o",
                                               folder / "scans", "--force", "--quiet", "--threads", "1"},
                                   .samples = 600'000 * duration_s,
                                   .litter = folder / "scans"}};
  const int64_t rays = std::llround(std::clamp(1e6 * scale, 1e3, 2e6));
  for (const auto& [pattern, from_each] : {std::pair<const char*, size_t>("scans", 1000), {"scattered", 1}}) {
    for (const int side : {32, 101, 320}) {
      cases.push_back({.name = fmt::format("rays/{}/{}", pattern, side * side),
                       .figures = [side, rays, each = from_each] { return time_rays(side, rays, each); }});
    }
  }
  return cases;
}

}  // namespace navforge::bench
