#pragma once

#include <optional>

#include "navforge/engine/core/geodesy/frames.hpp"

namespace navforge::fusion {

/// In the IMU's axes.
struct TriadEstimate {
  Eigen::Vector3d bias = Eigen::Vector3d::Zero();
  Eigen::Vector3d scale = Eigen::Vector3d::Zero();
};

struct Tally {
  int64_t used = 0;
  int64_t rejected = 0;
};

/// The antenna and the receiver's clock at an epoch of ranges.
struct AntennaEstimate {
  int64_t t_ns = 0;  // on that clock
  /// The Earth-fixed position and how far the clock is ahead, in metres, and then their rates.
  Eigen::Matrix<double, 8, 1> state = Eigen::Matrix<double, 8, 1>::Zero();
  Eigen::Matrix<double, 8, 8> covariance = Eigen::Matrix<double, 8, 8>::Zero();
};

/// The body's state. East, north and up are those where it is.
struct Estimate {
  int64_t t_ns = 0;
  Geodetic place;
  Eigen::Vector3d position_ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d velocity_enu_mps = Eigen::Vector3d::Zero();
  Attitude attitude;
  /// Of position, velocity, and the small turn in radians that would correct the attitude, each along east,
  /// north and up.
  Eigen::Matrix<double, 9, 9> covariance = Eigen::Matrix<double, 9, 9>::Zero();
  bool aligned = false;  // whether the heading's sigma is under 5 degrees
  bool at_rest = false;

  TriadEstimate accelerometer;
  TriadEstimate gyro;
  double wheel_scale = 0;      // the reading over the true speed, less one
  double mount_pitch_deg = 0;  // to add to the IMU's mount, about the body's y and z
  double mount_yaw_deg = 0;
  double fix_delay_s = 0;
  std::optional<AntennaEstimate> antenna;  // with tight coupling

  int alignments = 0;  // more than one: the filter was lost, or the readings had a gap

  // Since the last alignment.
  Tally positions;   // fixes or pseudoranges
  Tally velocities;  // of fixes, or Dopplers
  Tally wheels;      // means over 0.1 s

  Attitude attitude_sigma() const;
};

}  // namespace navforge::fusion
