#pragma once

#include "navforge/nav/control/obstacle_tracker.hpp"
#include "navforge/nav/control/path_tracker.hpp"

namespace navforge::control {

struct Conflict {
  enum class Way { kStill, kCrossing, kOncoming, kLeading, kOvertaken };

  double distance_m = INFINITY;  // along the path
  Way way = Way::kStill;
  bool is_late = false;  // to stop short of a lane
  double speed_mps = 0;  // of the mover

  bool exists() const { return std::isfinite(distance_m); }
};

/// The first place ahead where the footprint would come too near a hazard.
Conflict first_conflict(const ConflictOptions& options, const ObstacleTracker& obstacles,
                        const PathTracker& tracker, const Motion& motion, const Geometry& geometry);

/// The hazards that a new plan that begins with `kept` must go round.
std::vector<Eigen::Vector2d> places_to_avoid(const ConflictOptions& options, const ObstacleTracker& obstacles,
                                             std::span<const PathPoint> kept, const Geometry& geometry,
                                             const MotionLimits& limits, bool with_padding);

}  // namespace navforge::control
