#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numbers>

namespace navforge {

/// From -pi to pi.
inline double wrapped_rad(double angle_rad) {
  return std::abs(angle_rad) <= std::numbers::pi ? angle_rad
                                                 : std::remainder(angle_rad, 2 * std::numbers::pi);
}

/// `a_T_b` is frame b in frame a, so a_T_b * b_T_c = a_T_c. Yaw is counter-clockwise.
struct Pose2 {
  double x_m = 0;
  double y_m = 0;
  double yaw_rad = 0;

  Eigen::Vector2d position_m() const { return {x_m, y_m}; }
  Eigen::Vector2d forward() const { return {std::cos(yaw_rad), std::sin(yaw_rad)}; }
  Eigen::Matrix2d rotation() const {
    const Eigen::Vector2d x = forward();
    return Eigen::Matrix2d{{x.x(), -x.y()}, {x.y(), x.x()}};
  }

  Eigen::Vector2d operator*(const Eigen::Vector2d& point_m) const {
    return position_m() + rotation() * point_m;
  }
  Pose2 operator*(const Pose2& other) const {
    const Eigen::Vector2d place_m = *this * other.position_m();
    return {place_m.x(), place_m.y(), wrapped_rad(yaw_rad + other.yaw_rad)};
  }
  Pose2 inverse() const {
    const Eigen::Vector2d place_m = -(rotation().transpose() * position_m());
    return {place_m.x(), place_m.y(), -yaw_rad};
  }
  bool operator==(const Pose2&) const = default;
};

/// `share` of the way from one pose to another, in a straight line.
inline Pose2 between(const Pose2& from, const Pose2& to, double share) {
  return {std::lerp(from.x_m, to.x_m, share), std::lerp(from.y_m, to.y_m, share),
          wrapped_rad(from.yaw_rad + share * wrapped_rad(to.yaw_rad - from.yaw_rad))};
}

/// A tolerance, or a standard deviation, in position and in yaw.
struct PoseSpread {
  double distance_m = 0;
  double angle_rad = 0;
};

inline bool are_close(const Pose2& a, const Pose2& b, const PoseSpread& within) {
  return (a.position_m() - b.position_m()).squaredNorm() < within.distance_m * within.distance_m &&
         std::abs(wrapped_rad(a.yaw_rad - b.yaw_rad)) < within.angle_rad;
}

}  // namespace navforge
