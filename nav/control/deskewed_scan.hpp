#pragma once

#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/nav/control/options.hpp"
#include "navforge/nav/planning/free_space.hpp"

namespace navforge::control {

/// Neighbouring returns that the map does not explain.
struct Cluster {
  std::vector<Eigen::Vector2d> points_m;
  Eigen::Vector2d centre_m = Eigen::Vector2d::Zero();
  Eigen::Vector2d velocity_mps = Eigen::Vector2d::Zero();
  int64_t moves_until_ns = INT64_MIN;
};

/// A scan placed in the map, with the motion during it undone.
class DeskewedScan {
 public:
  DeskewedScan(Scan scan, const Pose2& map_T_body, const Odometry& odometry, const ObstacleOptions& options);

  std::vector<Cluster> unmapped_clusters(const planning::FreeSpace& space, double within_m) const;
  std::vector<Eigen::Vector2d> returns_m() const;
  /// Whether a point is within its field of view.
  bool faces(const Eigen::Vector2d& point_m) const;
  /// Whether the beams on both sides of a point went well past it.
  bool sees_through(const Eigen::Vector2d& point_m) const;
  Eigen::Vector2d origin_m() const { return first_.position_m(); }
  int64_t t_ns() const { return scan_.t_ns; }

 private:
  Pose2 lidar_at(double beam) const;
  Eigen::Vector2d return_m(size_t beam) const;
  /// The beam that points at a place, and its range.
  std::pair<double, double> beam_towards(const Eigen::Vector2d& point_m) const;

  ObstacleOptions options_;
  Scan scan_;
  Pose2 first_;  // the lidar's pose at the first beam
  Pose2 per_beam_;
};

}  // namespace navforge::control
