#include "navforge/nav/planning/free_space.hpp"

#include <array>

#include "navforge/engine/core/plane/distance_field.hpp"

namespace navforge::planning {
namespace {

// From a cell's corner, the nearest point of a solid cell is also a corner, so distances there are exact.
OccupancyGrid solid_corners(const OccupancyGrid& map, Beyond beyond) {
  OccupancyGrid corners = {map.map_T_grid, map.resolution_m, map.width + 1, map.height + 1};
  corners.cells.assign(static_cast<size_t>(corners.width) * corners.height,
                       beyond == Beyond::kSolid ? Occupancy::kOccupied : Occupancy::kFree);
  for (int y = 1; y < map.height; ++y) {
    for (int x = 1; x < map.width; ++x) {
      const bool is_solid = is_not_free(map.at(x, y)) || is_not_free(map.at(x - 1, y)) ||
                            is_not_free(map.at(x, y - 1)) || is_not_free(map.at(x - 1, y - 1));
      corners.at(x, y) = is_solid ? Occupancy::kOccupied : Occupancy::kFree;
    }
  }
  return corners;
}

}  // namespace

Grid<float> Bounds::grid(double cell_m, double most_cells, float value) const {
  const Eigen::Vector2d size_m = high_m - low_m;
  cell_m = std::max(cell_m, std::sqrt(size_m.prod() / most_cells));
  Grid<float> result = {{low_m.x(), low_m.y()},
                        cell_m,
                        static_cast<int>(size_m.x() / cell_m) + 2,
                        static_cast<int>(size_m.y() / cell_m) + 2};
  result.cells.assign(static_cast<size_t>(result.width) * result.height, value);
  return result;
}

FreeSpace::Field::Field(Grid<float> corners, double outside)
    : corners_m(std::move(corners)),
      cells_per_m(corners_m.map_T_grid.rotation().transpose() / corners_m.resolution_m),
      outside_m(outside) {}

FreeSpace::FreeSpace(const OccupancyGrid& map, const Vehicle& vehicle, PlannerOptions options, Beyond beyond)
    : vehicle_(vehicle), options_(std::move(options)), geometry_(vehicle, options_.limits) {
  if (map.cells.empty()) return;
  walls_ = Field(distance_field(solid_corners(map, beyond), is_occupied),
                 beyond == Beyond::kSolid ? 0 : Field().outside_m);
  for (const int x : {0, map.width}) {
    for (const int y : {0, map.height}) bounds_.include(map.centre_map_m(x, y), map.resolution_m);
  }
  if (beyond == Beyond::kFree) {
    open_map_bounds_ = bounds_;
    return;
  }
  coarse_walls_m_ = bounds_.grid(geometry_.half_m.minCoeff(), 4e6, 0);
  for (int y = 0; y < coarse_walls_m_.height; ++y) {
    for (int x = 0; x < coarse_walls_m_.width; ++x)
      coarse_walls_m_.at(x, y) =
          static_cast<float>(walls_.at(coarse_walls_m_.map_T_grid.position_m() +
                                       coarse_walls_m_.resolution_m * Eigen::Vector2d(x + 0.5, y + 0.5)));
  }
}

void FreeSpace::set_obstacles(std::span<const Eigen::Vector2d> points_map_m) {
  const double reach_m = geometry_.half_m.norm() + std::max(geometry_.comfort_m, geometry_.turn_radius_m);
  Bounds bounds;
  for (const Eigen::Vector2d& point_m : points_map_m) bounds.include(point_m, reach_m);
  if (is_open_ground() || open_map_bounds_) bounds_ = bounds;
  if (open_map_bounds_) {
    for (const Eigen::Vector2d& corner_m : {open_map_bounds_->low_m, open_map_bounds_->high_m})
      bounds_.include(corner_m, 0);
  }
  obstacles_ = {};
  if (points_map_m.empty()) return;

  Grid<float> field = bounds.grid(geometry_.margin_m / 2, 4e6, static_cast<float>(reach_m));
  const double cell_m = field.resolution_m;
  const int reach = static_cast<int>(reach_m / cell_m);
  // A whole building's walls are quicker by a transform, which moves each point to its nearest corner.
  constexpr double kTransformCost = 6;  // for each cell, against one cell of one point
  if (static_cast<double>(points_map_m.size()) * 4 * reach * reach >
      kTransformCost * static_cast<double>(field.cells.size())) {
    OccupancyGrid corners = field.filled_with(Occupancy::kFree);
    for (const Eigen::Vector2d& point_m : points_map_m) {
      const Eigen::Array2i corner = field.cells_from_map(point_m).array().round().cast<int>();
      corners.at(corner.x(), corner.y()) = Occupancy::kOccupied;
    }
    obstacles_ = Field(distance_field(corners, is_occupied), reach_m);
    return;
  }
  for (const Eigen::Vector2d& point_m : points_map_m) {
    const Eigen::Vector2d place = field.cells_from_map(point_m);
    const Eigen::Vector2i low = (place.cast<int>().array() - reach).max(0);
    const Eigen::Vector2i high =
        (place.cast<int>().array() + reach + 1).min(Eigen::Array2i(field.width, field.height) - 1);
    for (int y = low.y(); y <= high.y(); ++y) {
      for (int x = low.x(); x <= high.x(); ++x)
        field.at(x, y) =
            std::min(field.at(x, y), static_cast<float>(cell_m * (Eigen::Vector2d(x, y) - place).norm()));
    }
  }
  obstacles_ = Field(std::move(field), reach_m);
}

Pose2 FreeSpace::nudged_clear(const Pose2& map_T_body) const {
  if (gap_m(map_T_body) > 0) return map_T_body;
  std::array<Pose2, 8> poses;
  for (size_t i = 0; i < poses.size(); ++i) {
    const double angle_rad = static_cast<double>(i) * std::numbers::pi / 4;
    poses[i] = map_T_body *
               Pose2{geometry_.margin_m * std::cos(angle_rad), geometry_.margin_m * std::sin(angle_rad)};
  }
  return std::ranges::max(poses, {}, [&](const Pose2& pose) { return gap_m(pose); });
}

// Branch and bound over halves of the footprint. A box's gap lies between those of the circles inside and
// around it. The answer is only sought between the two limits.
double FreeSpace::gap_within_m(const Pose2& map_T_body, double least_m, double most_m) const {
  struct Box {
    Eigen::Vector2d centre_m;
    Eigen::Vector2d half_m;
  };
  const double tolerance_m = std::min({geometry_.margin_m / 10, 0.02, most_m / 4 + 1e-3});
  const Eigen::Matrix2d axes = map_T_body.rotation();
  std::array<Box, 64> boxes;
  boxes[0] = {map_T_body.position_m() + geometry_.centre_m * axes.col(0), geometry_.half_m};
  double gap_m = most_m;
  for (size_t count = 1; count > 0 && gap_m >= least_m;) {
    Box box = boxes[--count];
    const double clear_m = distance_m(box.centre_m);
    gap_m = std::min(gap_m, clear_m - box.half_m.minCoeff());
    if (clear_m - box.half_m.norm() >= gap_m - tolerance_m) continue;
    const int axis = box.half_m.x() >= box.half_m.y() ? 0 : 1;
    box.half_m[axis] /= 2;
    for (const int side : {-1, 1})
      boxes[count++] = {box.centre_m + side * box.half_m[axis] * axes.col(axis), box.half_m};
  }
  return gap_m;
}

CollisionChecker::CollisionChecker(const FreeSpace& space, const Pose2& start, const Pose2& goal,
                                   double margin_m)
    : space_(space), margin_m_(margin_m) {
  for (const Pose2& end : {start, goal}) {
    const double gap_m = space_.options().search.tight_end_gap_share * space.gap_m(end);
    if (gap_m < margin_m) tight_ends_.emplace_back(end.position_m(), std::max(gap_m, 1e-3));
  }
}

double CollisionChecker::margin_at_m(const Eigen::Vector2d& axle_m, double within_m) const {
  double margin_m = margin_m_;
  for (const auto& [end_m, least_m] : tight_ends_) {
    const double beyond_m =
        std::max(0.0, (axle_m - end_m).norm() - within_m - 2 * space_.geometry().half_m.x());
    margin_m = std::min(margin_m, least_m + space_.options().search.tight_end_slope * beyond_m);
  }
  return margin_m;
}

Arc CollisionChecker::drivable(const Pose2& from, const Arc& arc) const {
  const Geometry& geometry = space_.geometry();
  const double length_m = std::abs(arc.length_m);
  const double around_m = geometry.half_m.norm() + margin_m_;
  const double centre_per_m = 1 + std::abs(arc.curvature_per_m * geometry.centre_m);
  double done_m = 0;
  for (Pose2 pose = from; done_m < length_m;) {
    const double leap_m = (space_.distance_m(geometry.centre_of(pose)) - around_m) / centre_per_m;
    if (done_m + leap_m >= length_m) break;
    const double margin_m = margin_at_m(pose.position_m());
    // Checks are a margin apart, so little can come between two of them.
    const double next_m = std::min(length_m, done_m + std::max({leap_m, margin_m, margin_m_ / 8}));
    pose = advanced(from, {arc.curvature_per_m, arc.gear() * next_m});
    if (next_m > done_m + leap_m && !space_.fits(pose, margin_m))
      return {arc.curvature_per_m, arc.gear() * done_m};
    done_m = next_m;
  }
  return arc;
}

}  // namespace navforge::planning
