#include "navforge/engine/gnss/systems/glonass/glonass_orbit.hpp"

#include <algorithm>
#include <cmath>

#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {
namespace {

Eigen::Vector3d glonass_acceleration_mps2(const Eigen::Vector3d& r_m, const Eigen::Vector3d& v_mps,
                                          const Eigen::Vector3d& lunisolar_mps2) {
  constexpr EarthModel kEarth = kGlonassEarth;
  constexpr double kRate = kEarth.rate_radps;
  const double inverse_square = 1 / r_m.squaredNorm();
  const double central = kEarth.mu_m3ps2 * inverse_square * std::sqrt(inverse_square);
  const double oblate = 1.5 * kPz90J2 * kPz90RadiusM * kPz90RadiusM * inverse_square * central;
  const double pull = central + oblate * (1 - 5 * r_m.z() * r_m.z() * inverse_square);
  return lunisolar_mps2 + Eigen::Vector3d((kRate * kRate - pull) * r_m.x() + 2 * kRate * v_mps.y(),
                                          (kRate * kRate - pull) * r_m.y() - 2 * kRate * v_mps.x(),
                                          -(pull + 2 * oblate) * r_m.z());
}

void runge_kutta_step(GlonassOrbit& orbit, double step_s) {
  Eigen::Vector3d v_mps = Eigen::Vector3d::Zero();
  Eigen::Vector3d a_mps2 = Eigen::Vector3d::Zero();
  Eigen::Vector3d sum_mps = Eigen::Vector3d::Zero();
  Eigen::Vector3d sum_mps2 = Eigen::Vector3d::Zero();
  for (const double share : {0.0, 0.5, 0.5, 1.0}) {
    const Eigen::Vector3d r_m = orbit.ecef_m + share * step_s * v_mps;
    v_mps = orbit.ecef_mps + share * step_s * a_mps2;
    a_mps2 = glonass_acceleration_mps2(r_m, v_mps, orbit.lunisolar_ecef_mps2);
    const double weight = share == 0.5 ? 2 : 1;
    sum_mps += weight * v_mps;
    sum_mps2 += weight * a_mps2;
  }
  orbit.ecef_m += step_s / 6 * sum_mps;
  orbit.ecef_mps += step_s / 6 * sum_mps2;
}

}  // namespace

// A fixed number of steps, which stretch with the span. A fixed length of step would leave a corner in the
// range wherever one is added.
GlonassOrbit integrated(GlonassOrbit orbit, double later_s) {
  constexpr int kStepsPerLeg = 12;
  constexpr double kLegS = 2400;
  constexpr double kFarthestS = 8.0 * kSecondsPerDay;
  later_s = std::clamp(later_s, -kFarthestS, kFarthestS);
  while (later_s != 0) {
    const double leg_s = std::clamp(later_s, -kLegS, kLegS);
    for (int i = 0; i < kStepsPerLeg; ++i) runge_kutta_step(orbit, leg_s / kStepsPerLeg);
    later_s -= leg_s;
  }
  return orbit;
}

}  // namespace navforge::gnss
