#pragma once

#include "navforge/nav/control/deskewed_scan.hpp"
#include "navforge/nav/control/lidar_watch.hpp"

namespace navforge::control {

/// Slows a manual command so that the car can stop before what its lidar has seen on the arc that is steered.
/// It needs no map, as it works in the odometry's frame, and remembers what has passed out of view nearby.
class CollisionGuard {
 public:
  CollisionGuard(const Vehicle& vehicle, const PilotOptions& options)
      : vehicle_(vehicle), options_(options), geometry_(vehicle, options.planner.limits) {}

  /// `odometry` is the latest.
  void add(const Scan& scan, const Odometry& odometry);
  void forget() { points_odom_m_.clear(); }
  void set_command_delay_s(double delay_s) { options_.command_delay_s = delay_s; }
  Command limited(Command command, const Odometry& odometry) const;

 private:
  double free_m(std::span<const Eigen::Vector2d> points_body_m, double curvature_per_m, int gear,
                double most_m) const;

  Vehicle vehicle_;
  PilotOptions options_;
  Geometry geometry_;
  LidarWatch sight_;
  double sight_m_ = INFINITY;  // ahead of the bumper
  std::vector<Eigen::Vector2d> points_odom_m_;
};

}  // namespace navforge::control
