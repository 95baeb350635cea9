#pragma once

#include <Eigen/Geometry>
#include <numbers>

// The phase of a circularly polarised carrier turns with either antenna (Wu et al., 1993). `travel` is the
// unit vector from the satellite to the receiver.
namespace navforge::gnss {

/// Nominal yaw steering, in the axes of the IGS: z points at the Earth, and x towards the Sun's side.
inline Eigen::Matrix3d ecef_R_satellite(const Eigen::Vector3d& satellite_ecef_m,
                                        const Eigen::Vector3d& sun_ecef_m) {
  const Eigen::Vector3d z = -satellite_ecef_m.normalized();
  const Eigen::Vector3d y = z.cross(sun_ecef_m).normalized();
  return (Eigen::Matrix3d() << y.cross(z), y, z).finished();
}

inline Eigen::Vector3d sending_dipole(const Eigen::Matrix3d& axes, const Eigen::Vector3d& travel) {
  return axes.col(0) - travel * travel.dot(axes.col(0)) - travel.cross(axes.col(1));
}

/// What it adds to the carrier's range, within half a cycle. The antenna's z axis is its boresight.
inline double wind_up_cycles(const Eigen::Vector3d& dipole, const Eigen::Vector3d& travel,
                             const Eigen::Matrix3d& ecef_R_antenna) {
  // The part along `travel` drops out of both products.
  const Eigen::Vector3d receiving = ecef_R_antenna.col(0) + travel.cross(ecef_R_antenna.col(1));
  return std::atan2(travel.dot(dipole.cross(receiving)), dipole.dot(receiving)) / (2 * std::numbers::pi);
}

}  // namespace navforge::gnss
