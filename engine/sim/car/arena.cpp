#include "navforge/engine/sim/car/arena.hpp"

#include <algorithm>

#include "navforge/engine/core/plane/distance_field.hpp"
#include "navforge/engine/core/time/gps_time.hpp"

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

double obstacle_range_m(const Obstacle& obstacle, const Eigen::Vector2d& from_m,
                        const Eigen::Vector2d& along) {
  if (obstacle.radius_m == 0) {
    const auto [enters_m, leaves_m] = box_crossing(from_m, along, obstacle.size_m / 2);
    return enters_m <= leaves_m ? enters_m : INFINITY;
  }
  const double nearest_m = -from_m.dot(along);
  const double half_chord_m2 =
      obstacle.radius_m * obstacle.radius_m - from_m.squaredNorm() + nearest_m * nearest_m;
  if (half_chord_m2 < 0 || nearest_m + std::sqrt(half_chord_m2) < 0) return INFINITY;
  return std::max(0.0, nearest_m - std::sqrt(half_chord_m2));
}

// Two boxes about their frames' origins overlap unless one of their four axes separates them.
bool boxes_overlap(const Eigen::Vector2d& half_a_m, const Pose2& a_T_b, const Eigen::Vector2d& half_b_m) {
  const Eigen::Matrix2d a_R_b = a_T_b.rotation();
  const Eigen::Matrix2d spread = a_R_b.cwiseAbs();
  return (half_a_m + spread * half_b_m - a_T_b.position_m().cwiseAbs()).minCoeff() > 0 &&
         (half_b_m + spread * half_a_m - (a_R_b.transpose() * a_T_b.position_m()).cwiseAbs()).minCoeff() > 0;
}

}  // namespace

Pose2 Obstacle::pose_at(int64_t t_ns) const {
  double length_m = 0;
  for (size_t i = 1; i < path_m.size(); ++i) length_m += (path_m[i] - path_m[i - 1]).norm();
  Eigen::Vector2d place_m = path_m[0];
  double left_m =
      length_m > 0 ? std::abs(std::remainder(speed_mps * seconds_from_ns(t_ns - from_ns), 2 * length_m)) : 0;
  for (size_t i = 1; i < path_m.size() && left_m > 0; ++i) {
    const double leg_m = (path_m[i] - place_m).norm();
    place_m += (path_m[i] - place_m) * std::min(1.0, left_m / leg_m);
    left_m -= leg_m;
  }
  return {place_m.x(), place_m.y(), yaw_rad};
}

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
  if (map_.cells.empty()) return INFINITY;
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
    obstacles_.push_back({&obstacle, pose.position_m(), pose.rotation().transpose()});
  }
}

double Arena::Snapshot::range_m(const Pose2& map_T_ray, double most_m) const {
  const Eigen::Vector2d from_m = map_T_ray.position_m();
  const Eigen::Vector2d along = map_T_ray.forward();
  double range_m = arena_->wall_range_m(from_m, along, most_m);
  for (const Placed& placed : obstacles_) {
    range_m = std::min(
        range_m, obstacle_range_m(*placed.obstacle, placed.obstacle_R_map * (from_m - placed.position_m),
                                  placed.obstacle_R_map * along));
  }
  return range_m <= most_m ? range_m : INFINITY;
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

}  // namespace navforge::sim
