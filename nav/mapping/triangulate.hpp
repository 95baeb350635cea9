#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <span>

#include "navforge/nav/mapping/options.hpp"

namespace navforge::mapping {

/// What a level pose leaves out: the height, and the turns about the body's y and then x axis.
struct Lean {
  double up_m = 0;
  double pitch_rad = 0;  // positive with the nose down
  double roll_rad = 0;

  Lean towards(const Lean& other, double share) const {
    return {std::lerp(up_m, other.up_m, share), std::lerp(pitch_rad, other.pitch_rad, share),
            std::lerp(roll_rad, other.roll_rad, share)};
  }
};

struct Ray {
  Eigen::Vector3d from_m;
  Eigen::Vector3d along;  // a unit vector

  /// From a body's frame into the map's.
  Ray placed_by(const Pose2& map_T_body, const Lean& lean = {}) const {
    const Eigen::Quaterniond map_q_body = Eigen::AngleAxisd(map_T_body.yaw_rad, Eigen::Vector3d::UnitZ()) *
                                          Eigen::AngleAxisd(lean.pitch_rad, Eigen::Vector3d::UnitY()) *
                                          Eigen::AngleAxisd(lean.roll_rad, Eigen::Vector3d::UnitX());
    return {Eigen::Vector3d(map_T_body.x_m, map_T_body.y_m, lean.up_m) + map_q_body * from_m,
            map_q_body * along};
  }
};

/// Where most of the lines meet, if they fix that to a few centimetres. `noise_rad` is each one's error.
std::optional<Eigen::Vector3d> triangulated(std::span<const Ray> rays, double noise_rad,
                                            const LandmarkOptions& options);

}  // namespace navforge::mapping
