#include "navforge/engine/sim/world/scene/obstacle.hpp"

#include <numbers>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::sim {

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

Building Obstacle::solid_at(int64_t t_ns, const Terrain& terrain) const {
  constexpr int kDiscCorners = 12;
  const Eigen::Vector2d place_m = pose_at(t_ns).position_m();
  Building solid = {{rectangle(place_m, size_m, -yaw_rad)}, terrain.level_m(place_m) + height_m.value()};
  if (radius_m == 0) return solid;
  solid.rings[0].resize(kDiscCorners);
  for (int i = 0; i < kDiscCorners; ++i)
    solid.rings[0][i] =
        place_m + Eigen::Rotation2Dd(2 * std::numbers::pi * i / kDiscCorners) * Eigen::Vector2d(radius_m, 0);
  return solid;
}

}  // namespace navforge::sim
