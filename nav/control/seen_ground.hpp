#pragma once

#include <deque>

#include "navforge/nav/control/deskewed_scan.hpp"

namespace navforge::control {

/// The ground that beams have crossed, or the car has stood on. An exploring car may drive forwards beyond
/// it, as it will see what is there, but must not reverse beyond it.
class SeenGround {
 public:
  SeenGround(const Geometry& geometry, const ObstacleOptions& options)
      : geometry_(geometry), options_(options) {}

  void add(const DeskewedScan& scan, const Pose2& map_T_body);
  void forget() { views_.clear(); }
  /// The first places that the car's outline would reach along `leg`, and that neither this nor `known`
  /// shows.
  std::vector<Eigen::Vector2d> unseen_along(std::span<const PathPoint> leg,
                                            const planning::FreeSpace& known) const;

 private:
  struct View {
    DeskewedScan scan;
    Pose2 map_T_body;
  };

  bool shows(const Eigen::Vector2d& point_m) const;

  Geometry geometry_;
  ObstacleOptions options_;
  std::deque<View> views_;  // newest first
};

}  // namespace navforge::control
