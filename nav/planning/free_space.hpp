#pragma once

#include <optional>
#include <span>

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/nav/planning/limits.hpp"
#include "navforge/nav/planning/path.hpp"

namespace navforge::planning {

struct Bounds {
  Eigen::Vector2d low_m = Eigen::Vector2d::Constant(INFINITY);
  Eigen::Vector2d high_m = Eigen::Vector2d::Constant(-INFINITY);

  void include(const Eigen::Vector2d& point_m, double around_m) {
    low_m = low_m.array().min(point_m.array() - around_m);
    high_m = high_m.array().max(point_m.array() + around_m);
  }
  /// With cells of `cell_m`, or larger ones if there would be over `most_cells`.
  Grid<float> grid(double cell_m, double most_cells, float value) const;
};

/// What lies past a map's edge.
enum class Beyond { kSolid, kFree };

/// Where one vehicle fits. A map's occupied and unknown cells are solid squares.
/// An empty map is open ground.
class FreeSpace {
 public:
  FreeSpace(const OccupancyGrid& map, const Vehicle& vehicle, PlannerOptions options = {},
            Beyond beyond = Beyond::kSolid);

  /// Points that the map lacks. They replace those given before.
  void set_obstacles(std::span<const Eigen::Vector2d> points_map_m);

  double wall_distance_m(const Eigen::Vector2d& map_m) const { return walls_.at(map_m); }
  /// To a wall or an obstacle. Beyond a turning radius from the footprint it may be understated.
  double distance_m(const Eigen::Vector2d& map_m) const {
    return std::min(walls_.at(map_m), obstacle_distance_m(map_m));
  }

  /// From the footprint, up to Geometry::comfort_m. It is not above zero in contact.
  double gap_m(const Pose2& map_T_body) const { return gap_within_m(map_T_body, 0, geometry_.comfort_m); }
  bool fits(const Pose2& map_T_body, double margin_m) const {
    return gap_within_m(map_T_body, margin_m, margin_m) >= margin_m;
  }

  /// The pose, or if that touches, the clearest one within Geometry::margin_m of it.
  Pose2 nudged_clear(const Pose2& map_T_body) const;

  /// The distance to a wall at the middles of cells half as wide as the car. A search that covers much of the
  /// map finds these in the cache, and the fine field not. It is empty unless the map's edge is solid.
  const Grid<float>& coarse_wall_distances_m() const { return coarse_walls_m_; }
  double obstacle_distance_m(const Eigen::Vector2d& map_m) const {
    return obstacles_.corners_m.cells.empty() ? obstacles_.outside_m : obstacles_.at(map_m);
  }

  const Vehicle& vehicle() const { return vehicle_; }
  const PlannerOptions& options() const { return options_; }
  const Geometry& geometry() const { return geometry_; }
  bool is_open_ground() const { return walls_.corners_m.cells.empty(); }
  /// Of the map, or on open ground of the obstacles.
  const Bounds& bounds() const { return bounds_; }

 private:
  /// Distances at the corners of cells, and bilinear between them.
  struct Field {
    Field() = default;
    Field(Grid<float> corners, double outside);
    double at(const Eigen::Vector2d& map_m) const;

    Grid<float> corners_m;
    Eigen::Matrix2d cells_per_m = Eigen::Matrix2d::Zero();
    double outside_m = 1e6;
  };

  double gap_within_m(const Pose2& map_T_body, double least_m, double most_m) const;

  Vehicle vehicle_;
  PlannerOptions options_;
  Geometry geometry_;
  Field walls_;
  Field obstacles_;
  Grid<float> coarse_walls_m_;
  Bounds bounds_;
  std::optional<Bounds> open_map_bounds_;  // of a map that may be left
};

[[gnu::always_inline]] inline double FreeSpace::Field::at(const Eigen::Vector2d& map_m) const {
  const Eigen::Vector2d place = cells_per_m * (map_m - corners_m.map_T_grid.position_m());
  if (!(place.x() >= 0 && place.y() >= 0 && place.x() < corners_m.width - 1 &&
        place.y() < corners_m.height - 1))
    return outside_m;
  const int x = static_cast<int>(place.x());
  const int y = static_cast<int>(place.y());
  const float* low = &corners_m.at(x, y);
  const float* high = low + corners_m.width;
  const double below_m = low[0] + (place.x() - x) * (low[1] - low[0]);
  const double above_m = high[0] + (place.x() - x) * (high[1] - high[0]);
  return below_m + (place.y() - y) * (above_m - below_m);
}

/// Checks arcs with a margin round the footprint, which is relaxed near a start or goal that is too near a
/// wall.
class CollisionChecker {
 public:
  CollisionChecker(const FreeSpace& space, const Pose2& start, const Pose2& goal, double margin_m);

  /// The smallest margin required anywhere within `within_m` of a position of the rear axle.
  double margin_at_m(const Eigen::Vector2d& axle_m, double within_m = 0) const;
  /// How much of an arc can be driven: all of it, or up to the last pose that fits.
  Arc drivable(const Pose2& from, const Arc& arc) const;

  const FreeSpace& space() const { return space_; }

 private:
  const FreeSpace& space_;
  double margin_m_;
  std::vector<std::pair<Eigen::Vector2d, double>> tight_ends_;  // a place, and the margin there
};

}  // namespace navforge::planning
