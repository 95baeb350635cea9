#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <vector>

#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {

/// Where an antenna sends or receives on one band. Its z axis is its boresight. On the ground, x is its north
/// mark and y is west of that.
struct PhaseCentre {
  double carrier_hz = 0;
  Eigen::Vector3d offset_m = Eigen::Vector3d::Zero();
  double first_zenith_deg = 0;
  double zenith_step_deg = 1;
  /// A column for each zenith angle. There is one row, or one for each even step of azimuth from 0 to 360.
  Eigen::MatrixXd variations_m;

  /// What it adds to a path that leaves its reference point along a unit vector.
  double delay_m(const Eigen::Vector3d& direction_antenna) const;
};

/// An entry of an ANTEX file.
struct AntennaCalibration {
  std::string type;                      // with its radome
  std::optional<SatelliteId> satellite;  // none for a receiver's
  TimeSpan valid = {{INT64_MIN}, {INT64_MAX}};
  std::vector<PhaseCentre> bands;  // at least one

  const PhaseCentre& nearest_band(double carrier_hz) const;
};

}  // namespace navforge::gnss
