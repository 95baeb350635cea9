#pragma once

#include <Eigen/Core>
#include <vector>

namespace navforge::sim {

/// A direction in a frame with x forward, y left and z up.
struct Bearing {
  double azimuth_deg;  // clockwise from x, from 0 to 360
  double elevation_deg;
};
Bearing bearing_of(const Eigen::Vector3d& direction);
/// The unit vector of an azimuth from north, in east, north and up.
Eigen::Vector3d enu_direction(const Bearing& bearing);

/// Straight lines between points, which are in order of x. Two at one x make a step.
struct Profile {
  std::vector<double> x;
  std::vector<double> y;

  /// Level beyond both ends.
  double at(double where) const;
  /// For x in degrees, from 0 to 360: the last point joins the first.
  double around(double azimuth_deg) const;
};

/// Gain by direction in the antenna's own frame. It is never above 0 dB, the sky's C/N0 at the zenith.
struct AntennaPattern {
  std::vector<double> azimuths_deg;  // rising
  std::vector<Profile> cuts;         // for each azimuth, dB against elevation
  std::vector<Profile> phase_cuts;   // the same in degrees by which the carrier is advanced, or none

  static AntennaPattern isotropic();
  /// -10 (1 - sin(elevation))^2 dB.
  static AntennaPattern patch();

  double gain_db(const Eigen::Vector3d& direction_antenna) const;
  double phase_deg(const Eigen::Vector3d& direction_antenna) const;
  /// At any azimuth, from that elevation up.
  double least_gain_db(double elevation_deg) const;
};

}  // namespace navforge::sim
