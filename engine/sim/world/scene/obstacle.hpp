#pragma once

#include "navforge/engine/core/plane/pose2.hpp"
#include "navforge/engine/sim/world/scene/terrain.hpp"

namespace navforge::sim {

/// A disc or a box that the map lacks. It goes to and fro along its path.
struct Obstacle {
  std::vector<Eigen::Vector2d> path_m;  // one point, if it stands still
  double speed_mps = 0;
  double radius_m = 0;
  Eigen::Vector2d size_m = Eigen::Vector2d::Zero();  // of a box, which has no radius
  double yaw_rad = 0;
  int64_t from_ns = 0;  // it is there, and moving, from this time up to the next
  int64_t to_ns = INT64_MAX;
  std::optional<double> height_m;  // none: any height, but no satellite's signal meets it

  bool is_there(int64_t t_ns) const { return from_ns <= t_ns && t_ns < to_ns; }
  Pose2 pose_at(int64_t t_ns) const;
  /// For one that has a height. A disc becomes a polygon.
  Building solid_at(int64_t t_ns, const Terrain& terrain) const;
};

}  // namespace navforge::sim
