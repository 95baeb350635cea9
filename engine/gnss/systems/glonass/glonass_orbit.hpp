#pragma once

#include <Eigen/Core>

namespace navforge::gnss {

// PZ-90.11 (GLONASS ICD 5.1, table 3.2).
inline constexpr double kPz90RadiusM = 6'378'136;
inline constexpr double kPz90J2 = 1'082'625.75e-9;

/// A GLONASS satellite at `toe`, in the Earth-fixed frame.
struct GlonassOrbit {
  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d ecef_mps = Eigen::Vector3d::Zero();
  Eigen::Vector3d lunisolar_ecef_mps2 = Eigen::Vector3d::Zero();
  int frequency_channel = 0;  // -7 to 6

  bool operator==(const GlonassOrbit&) const = default;
};

/// The state `later_s` on, by the equations of the ICD's A.3.1.2. It is smooth in `later_s` for 40 minutes
/// either way, and continuous beyond. The work grows with the span, so the satellite stops after eight days.
GlonassOrbit integrated(GlonassOrbit orbit, double later_s);

}  // namespace navforge::gnss
