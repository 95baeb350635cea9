#include "navforge/engine/sim/world/scene/section.hpp"

#include <algorithm>

namespace navforge::sim {
namespace {

void occupy(OccupancyGrid& map, const Eigen::Vector2d& cell) {
  if (cell.minCoeff() >= 0 && cell.x() < map.width && cell.y() < map.height)
    map.at(static_cast<int>(cell.x()), static_cast<int>(cell.y())) = Occupancy::kOccupied;
}

void draw_cut(OccupancyGrid& map, const Eigen::Vector2d& a_m, const Eigen::Vector2d& b_m) {
  const Eigen::Vector2d a = map.cells_from_map(a_m);
  const Eigen::Vector2d b = map.cells_from_map(b_m);
  const int steps = 1 + static_cast<int>(2 * (b - a).norm());
  for (int step = 0; step <= steps; ++step) occupy(map, a + (b - a) * step / steps);
}

// Row by row, between each odd crossing of a wall and the next.
void fill_footprint(OccupancyGrid& map, const Building& building) {
  const Eigen::AlignedBox3d box = building.bounds_m();
  const int first = static_cast<int>(std::max(0.0, map.cells_from_map(box.min().head<2>()).y()));
  const int last = static_cast<int>(std::min(map.height - 1.0, map.cells_from_map(box.max().head<2>()).y()));
  for (int y = first; y <= last; ++y) {
    const double north_m = map.centre_map_m(0, y).y();
    std::vector<double> crossings;
    building.visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
      if ((a.y() > north_m) != (b.y() > north_m))
        crossings.push_back(std::clamp<double>(
            map.cells_from_map(a + (north_m - a.y()) / (b.y() - a.y()) * (b - a)).x(), 0, map.width));
    });
    std::ranges::sort(crossings);
    for (size_t i = 0; i + 1 < crossings.size(); i += 2) {
      for (auto x = std::lround(crossings[i]); x < std::lround(crossings[i + 1]); ++x)
        map.at(static_cast<int>(x), y) = Occupancy::kOccupied;
    }
  }
}

}  // namespace

void draw_section(const Town& town, double roof_m, OccupancyGrid& map) {
  const Eigen::Vector2d low_m = map.centre_map_m(0, 0);
  const Eigen::Vector2d high_m = map.centre_map_m(map.width, map.height);
  const Eigen::AlignedBox3d plane(Eigen::Vector3d(low_m.x(), low_m.y(), 0),
                                  Eigen::Vector3d(high_m.x(), high_m.y(), roof_m));
  town.search([&](const Eigen::AlignedBox3d& box) { return box.intersects(plane); },
              [&](const Building& building, int) {
                fill_footprint(map, building);
                building.visit_walls(
                    [&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) { draw_cut(map, a, b); });
              },
              [&](const Triangle& triangle, int) {
                std::vector<Eigen::Vector2d> ends_m;
                for (size_t i = 0; i < 3; ++i) {
                  const Eigen::Vector3d& a = triangle.corners_m[i];
                  const Eigen::Vector3d& b = triangle.corners_m[(i + 1) % 3];
                  if ((a.z() > 0) != (b.z() > 0))
                    ends_m.emplace_back((a + a.z() / (a.z() - b.z()) * (b - a)).head<2>());
                }
                if (ends_m.size() == 2) draw_cut(map, ends_m[0], ends_m[1]);
              });
}

}  // namespace navforge::sim
