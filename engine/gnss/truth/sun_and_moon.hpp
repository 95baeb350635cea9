#pragma once

#include <Eigen/Core>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::gnss {

/// The Astronomical Almanac's low-precision formulas, which hold the Sun to 0.01 degrees and the Moon to 0.3.
class SunAndMoon {
 public:
  /// UTC stands in for UT1.
  SunAndMoon(GpsTime time, int64_t gps_minus_utc_ns);

  Eigen::Vector3d sun_ecef_m() const;
  Eigen::Vector3d moon_ecef_m() const;
  /// How far they lift a point that is fixed in a tide-free frame such as the ITRF: degrees 2 and 3, and the
  /// K1 wave (IERS Conventions 2010, 7.1.1).
  Eigen::Vector3d solid_tide_ecef_m(const Eigen::Vector3d& place_ecef_m) const;

 private:
  Eigen::Vector3d ecef_from_ecliptic(const Eigen::Vector3d& ecliptic) const;

  double days_;  // since J2000
  double cos_sidereal_;
  double sin_sidereal_;
};

}  // namespace navforge::gnss
