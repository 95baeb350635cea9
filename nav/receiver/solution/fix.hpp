#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "navforge/engine/core/geodesy/frames.hpp"
#include "navforge/engine/gnss/orbits/satellite.hpp"

namespace navforge::receiver {

struct ArrayAttitude {
  Attitude attitude;
  Attitude sigma;
};

/// Bounds on the error that hold even with one undetected fault.
struct Protection {
  double horizontal_m = 0;
  double vertical_m = 0;
};

/// Of the first antenna. East, north and up are those at the antenna.
struct Fix {
  int64_t t_ns = 0;  // GPS time since the start, so with the receiver clock's error taken off
  Geodetic place;
  Eigen::Vector3d position_ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d velocity_enu_mps = Eigen::Vector3d::Zero();
  Eigen::Matrix3d position_covariance_enu_m2 = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d velocity_covariance_enu_m2ps2 = Eigen::Matrix3d::Zero();
  double clock_m = 0;  // how far the receiver's clock is ahead
  double clock_mps = 0;
  int satellites = 0;
  double hdop = 0;
  double vdop = 0;
  std::optional<Protection> protection;     // none with no satellite to spare
  std::vector<gnss::SatelliteId> excluded;  // as faulty
  std::optional<ArrayAttitude> array;
};

}  // namespace navforge::receiver
