#pragma once

#include <Eigen/Core>
#include <optional>

#include "navforge/engine/sim/world/run_span.hpp"

namespace navforge::sim {

/// Where a jammer or a spoofer sends from, and when. Nothing reflects it.
struct Transmitter {
  RunSpan span;
  /// Where it stands or, for a plane wave, a point at which that has no delay.
  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();
  std::optional<Eigen::Vector3d> direction_ecef;  // towards the source of a plane wave
  double reference_m = 0;                         // beyond this its power falls with the distance squared
  bool is_shaded = true;                          // by buildings and obstacles

  double range_m(const Eigen::Vector3d& antenna_ecef_m) const {
    return direction_ecef ? direction_ecef->dot(ecef_m - antenna_ecef_m) : (ecef_m - antenna_ecef_m).norm();
  }
  /// The unit vector from an antenna towards it.
  Eigen::Vector3d arrival_ecef(const Eigen::Vector3d& antenna_ecef_m) const {
    return direction_ecef.value_or((ecef_m - antenna_ecef_m).normalized());
  }
  /// The share of its power that the distance leaves.
  double spreading(const Eigen::Vector3d& antenna_ecef_m) const {
    return direction_ecef ? 1 : std::pow(reference_m / std::max(reference_m, range_m(antenna_ecef_m)), 2);
  }
};

}  // namespace navforge::sim
