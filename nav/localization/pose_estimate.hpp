#pragma once

#include "navforge/engine/core/plane/pose2.hpp"

namespace navforge::localization {

/// The covariance is of x, y and yaw in the map frame.
struct PoseEstimate {
  Pose2 map_T_body;
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();

  static PoseEstimate about(const Pose2& map_T_body, const PoseSpread& sigma) {
    return {map_T_body,
            Eigen::Vector3d(sigma.distance_m, sigma.distance_m, sigma.angle_rad).cwiseAbs2().asDiagonal()};
  }

  double sigma_m() const { return std::sqrt(covariance(0, 0) + covariance(1, 1)); }
  double sigma_rad() const { return std::sqrt(covariance(2, 2)); }

  /// After a step that is known exactly.
  PoseEstimate operator*(const Pose2& step) const {
    const Pose2 moved = map_T_body * step;
    Eigen::Matrix3d jacobian = Eigen::Matrix3d::Identity();
    jacobian(0, 2) = map_T_body.y_m - moved.y_m;
    jacobian(1, 2) = moved.x_m - map_T_body.x_m;
    return {moved, jacobian * covariance * jacobian.transpose()};
  }
};

inline Eigen::Vector3d difference(const Pose2& pose, const Pose2& from) {
  return {pose.x_m - from.x_m, pose.y_m - from.y_m, wrapped_rad(pose.yaw_rad - from.yaw_rad)};
}

inline Pose2 shifted(const Pose2& pose, const Eigen::Vector3d& by) {
  return {pose.x_m + by.x(), pose.y_m + by.y(), wrapped_rad(pose.yaw_rad + by.z())};
}

}  // namespace navforge::localization
