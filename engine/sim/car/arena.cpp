#include "navforge/engine/sim/car/arena.hpp"

#include <algorithm>

#include "navforge/engine/core/plane/distance_field.hpp"
#include "navforge/engine/sim/world/scene/street_detail.hpp"

namespace navforge::sim {
namespace {

// Where a ray enters and leaves a box about the origin. It misses if it would leave first.
std::pair<double, double> box_crossing(const Eigen::Vector2d& from, const Eigen::Vector2d& along,
                                       const Eigen::Vector2d& half) {
  std::pair<double, double> crossing = {0, INFINITY};
  for (const int axis : {0, 1}) {
    const double per = 1 / std::copysign(std::max(std::abs(along[axis]), 1e-12), along[axis]);
    const double middle = -from[axis] * per;
    crossing = {std::max(crossing.first, middle - half[axis] * std::abs(per)),
                std::min(crossing.second, middle + half[axis] * std::abs(per))};
  }
  return crossing;
}

std::pair<double, double> obstacle_crossing_m(const Obstacle& obstacle, const Eigen::Vector2d& from_m,
                                              const Eigen::Vector2d& along) {
  if (obstacle.radius_m == 0) return box_crossing(from_m, along, obstacle.size_m / 2);
  const double nearest_m = -from_m.dot(along);
  const double half_chord_m2 =
      obstacle.radius_m * obstacle.radius_m - from_m.squaredNorm() + nearest_m * nearest_m;
  if (half_chord_m2 < 0) return {INFINITY, 0};
  return {std::max(0.0, nearest_m - std::sqrt(half_chord_m2)), nearest_m + std::sqrt(half_chord_m2)};
}

// Two boxes about their frames' origins overlap unless one of their four axes separates them.
bool boxes_overlap(const Eigen::Vector2d& half_a_m, const Pose2& a_T_b, const Eigen::Vector2d& half_b_m) {
  const Eigen::Matrix2d a_R_b = a_T_b.rotation();
  const Eigen::Matrix2d spread = a_R_b.cwiseAbs();
  return (half_a_m + spread * half_b_m - a_T_b.position_m().cwiseAbs()).minCoeff() > 0 &&
         (half_b_m + spread * half_a_m - (a_R_b.transpose() * a_T_b.position_m()).cwiseAbs()).minCoeff() > 0;
}

// The body's outline, at a few heights from its origin to its roof.
bool touches_town(const Town& town, const std::vector<Eigen::Vector2d>& corners_m, double roof_m) {
  constexpr int kLevels = 4;
  for (int level = 0; level < kLevels && !town.empty(); ++level) {
    const auto corner_m = [&](size_t i) {
      return Eigen::Vector3d(corners_m[i % 4].x(), corners_m[i % 4].y(), roof_m * level / (kLevels - 1));
    };
    for (size_t i = 0; i < 4; ++i) {
      if (town.hides(Line::between(corner_m(i), corner_m(i + 1)))) return true;
    }
    if (level == 0 && town.contains(corner_m(0))) return true;
  }
  return false;
}

}  // namespace

Arena::Arena(OccupancyGrid map, std::vector<Obstacle> obstacles, std::vector<Landmark> landmarks)
    : map_(std::move(map)),
      grid_T_map_(map_.map_T_grid.inverse()),
      grid_R_map_(grid_T_map_.rotation()),
      clearance_m_(distance_field(map_, is_occupied)),
      obstacles_(std::move(obstacles)),
      landmarks_(std::move(landmarks)) {}

// Leaps by the clearance where there is room, and walks from cell to cell near a wall.
double Arena::wall_range_m(const Eigen::Vector2d& from_map_m, const Eigen::Vector2d& along_map,
                           double most_m) const {
  const Eigen::Vector2d from = (grid_T_map_.position_m() + grid_R_map_ * from_map_m) / map_.resolution_m;
  const Eigen::Vector2d along = grid_R_map_ * along_map;
  const Eigen::Vector2d half = Eigen::Vector2d(map_.width, map_.height) / 2;
  const Eigen::Vector2d per = along.cwiseAbs().cwiseMax(1e-12).cwiseInverse();
  auto [gone, end] = box_crossing(from - half, along, half);
  end = std::min(end, most_m / map_.resolution_m);
  const double cells_per_m = 1 / map_.resolution_m;
  constexpr double kIntoCell = 1e-7;
  for (gone += kIntoCell; gone < end; gone += kIntoCell) {
    const Eigen::Vector2d place = from + gone * along;
    const int x = std::clamp(static_cast<int>(place.x()), 0, map_.width - 1);
    const int y = std::clamp(static_cast<int>(place.y()), 0, map_.height - 1);
    const double clear = clearance_m_.at(x, y) * cells_per_m;
    if (clear == 0) return gone * map_.resolution_m;
    const double to_edge = std::min((along.x() > 0 ? x + 1 - place.x() : place.x() - x) * per.x(),
                                    (along.y() > 0 ? y + 1 - place.y() : place.y() - y) * per.y());
    gone += std::max({0.0, to_edge, clear - 1.42});  // less two half diagonals
  }
  return INFINITY;
}

Arena::Snapshot::Snapshot(const Arena& arena, int64_t t_ns) : arena_(&arena) {
  for (const Obstacle& obstacle : arena.obstacles()) {
    if (!obstacle.is_there(t_ns)) continue;
    const Pose2 pose = obstacle.pose_at(t_ns);
    const double top_m = obstacle.height_m
                             ? arena.scenery_.terrain->level_m(pose.position_m()) + *obstacle.height_m
                             : INFINITY;
    obstacles_.push_back({&obstacle, pose.position_m(), pose.rotation().transpose(), top_m});
  }
}

// Walls and obstacles are upright, so they are met on the line's shadow on the map.
double Arena::Snapshot::range_m(const Line& line, bool with_windows) const {
  const Hit hit = arena_->scenery_.town.first_hit(line);
  double range_m = hit.range_m + (with_windows ? recess_m(line, hit) : 0);
  const bool sees_map = !arena_->map_.cells.empty() && !arena_->scenery_.town_has_map;
  if (range_m > line.length_m) range_m = INFINITY;
  if (!sees_map && obstacles_.empty()) return range_m;
  const Eigen::Vector2d from_m = line.from_m.head<2>();
  const double level = std::max(line.direction.head<2>().norm(), 1e-9);
  const Eigen::Vector2d along =
      level > 1e-9 ? Eigen::Vector2d(line.direction.head<2>() / level) : Eigen::Vector2d::UnitX();
  if (sees_map)
    range_m = std::min(range_m, arena_->wall_range_m(from_m, along, line.length_m * level) / level);
  for (const Placed& placed : obstacles_) {
    const auto [enters_m, leaves_m] =
        obstacle_crossing_m(*placed.obstacle, placed.obstacle_R_map * (from_m - placed.position_m),
                            placed.obstacle_R_map * along);
    if (enters_m > leaves_m) continue;
    double hit_m = enters_m / level;
    if (line.at_m(hit_m).z() > placed.top_m)
      hit_m = line.direction.z() < 0 ? (placed.top_m - line.from_m.z()) / line.direction.z() : INFINITY;
    if (hit_m <= leaves_m / level) range_m = std::min(range_m, hit_m);
  }
  return range_m <= line.length_m ? range_m : INFINITY;
}

Arena::Contact Arena::contact(const Pose2& map_T_body, const Vehicle& vehicle, int64_t t_ns) const {
  const Pose2 map_T_box = map_T_body * Pose2{(vehicle.front_m() - vehicle.rear_overhang_m) / 2};
  const Eigen::Vector2d half_m = Eigen::Vector2d(vehicle.length_m(), vehicle.width_m) / 2;
  for (const Obstacle& obstacle : obstacles_) {
    if (!obstacle.is_there(t_ns)) continue;
    const Pose2 box_T_obstacle = map_T_box.inverse() * obstacle.pose_at(t_ns);
    if (obstacle.radius_m > 0
            ? (box_T_obstacle.position_m().cwiseAbs() - half_m).cwiseMax(0).norm() < obstacle.radius_m
            : boxes_overlap(half_m, box_T_obstacle, obstacle.size_m / 2))
      return Contact::kObstacle;
  }

  if (touches_town(scenery_.town, rectangle(map_T_box.position_m(), 2 * half_m, -map_T_box.yaw_rad),
                   vehicle.roof_m()))
    return Contact::kWall;

  const double cell_m = map_.resolution_m;
  if (clearance_m_.value_at(map_T_box.position_m(), 0) > half_m.norm() + 1.42 * cell_m) return Contact::kNone;
  const Pose2 box = grid_T_map_ * map_T_box;
  const Eigen::Vector2d reach_m = box.rotation().cwiseAbs() * half_m;
  const Eigen::Vector2d last_cell(map_.width - 1, map_.height - 1);
  const Eigen::Vector2i low =
      ((box.position_m() - reach_m) / cell_m).cwiseMin(last_cell).cwiseMax(0).cast<int>();
  const Eigen::Vector2i high =
      ((box.position_m() + reach_m) / cell_m).cwiseMax(0).cwiseMin(last_cell).cast<int>();
  for (int y = low.y(); y <= high.y(); ++y) {
    for (int x = low.x(); x <= high.x(); ++x) {
      const Pose2 cell_T_box = {box.x_m - (x + 0.5) * cell_m, box.y_m - (y + 0.5) * cell_m, box.yaw_rad};
      if (is_occupied(map_.at(x, y)) && boxes_overlap({cell_m / 2, cell_m / 2}, cell_T_box, half_m))
        return Contact::kWall;
    }
  }
  return Contact::kNone;
}

double Arena::clearance_m(const Pose2& map_T_body, const Vehicle& vehicle, int64_t t_ns,
                          double most_m) const {
  const auto is_clear = [&](double around_m) {
    Vehicle grown = vehicle;
    grown.front_overhang_m += around_m;
    grown.rear_overhang_m += around_m;
    grown.width_m += 2 * around_m;
    grown.wheel_radius_m += grown.roof_m() - vehicle.roof_m();  // which keeps its roof where it was
    return contact(map_T_body, grown, t_ns) == Contact::kNone;
  };
  if (!is_clear(0)) return 0;
  if (is_clear(most_m)) return most_m;
  double least_m = 0;
  while (most_m - least_m > 0.01) {
    const double middle_m = (least_m + most_m) / 2;
    (is_clear(middle_m) ? least_m : most_m) = middle_m;
  }
  return (least_m + most_m) / 2;
}

}  // namespace navforge::sim
