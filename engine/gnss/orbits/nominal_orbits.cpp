#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {

// Multiples of an irrational number, wrapped.
double scatter(int prn, int term) { return 2 * std::fmod(prn * std::sqrt(term * term + 1.0), 1.0) - 1; }

Ephemeris orbit_in(const Shell& shell, SatelliteId satellite, double node_deg, double latitude_argument_deg) {
  const int prn = satellite.prn;
  Ephemeris orbit = Ephemeris::blank(satellite);
  orbit.toe = orbit.toc = {facts_of(satellite.system).time_lag_s * kNsPerSecond};
  orbit.sqrt_a = shell.sqrt_a;
  orbit.e = shell.e + shell.e_spread * scatter(prn, 2);
  orbit.delta_n_radps = shell.delta_n_radps;
  orbit.omega_rad = std::numbers::pi * scatter(prn, 3);
  orbit.m0_rad = latitude_argument_deg * kRadPerDeg - orbit.omega_rad;
  orbit.omega0_rad = node_deg * kRadPerDeg;
  orbit.omega_dot_radps = shell.omega_dot_radps;
  orbit.i0_rad = (shell.inclination_deg + 0.8 * scatter(prn, 4)) * kRadPerDeg;
  orbit.cuc_rad = 4e-6 * scatter(prn, 5);
  orbit.crs_m = 80 * scatter(prn, 5);
  orbit.cus_rad = 7e-6 + 4e-6 * scatter(prn, 6);
  orbit.crc_m = 240 - 80 * scatter(prn, 6);
  orbit.cic_rad = 1.5e-7 * scatter(prn, 7);
  orbit.cis_rad = 1.5e-7 * scatter(prn, 8);
  return orbit;
}

Ephemeris synchronous_orbit(const Shell& shell, SatelliteId satellite, double node_deg,
                            double longitude_deg) {
  Ephemeris orbit = orbit_in(shell, satellite, node_deg, longitude_deg - node_deg);
  orbit.delta_n_radps =
      constants_of(satellite.system).earth.rate_radps - orbit.omega_dot_radps - orbit.mean_motion_radps();
  return orbit;
}

Ephemeris walker_orbit(const Shell& shell, SatelliteId satellite, int index, double first_node_deg) {
  const int plane = index % 3;
  const int slot = index / 3;
  return orbit_in(shell, satellite, first_node_deg + 120 * plane,
                  15 * plane + (slot < 8 ? 135 * slot : 22.5 + 135 * plane));
}

std::vector<Ephemeris> all_quantised(std::vector<Ephemeris> orbits) {
  for (Ephemeris& orbit : orbits) orbit = quantised(orbit);
  return orbits;
}

Ephemeris issued_at(const Ephemeris& orbit, GpsTime toe) {
  Ephemeris issued = referred_to(orbit, toe, toe);
  issued.m0_rad = lnav::kOrbitAngle.rounded(issued.m0_rad);  // nothing else has changed
  issued.omega0_rad = lnav::kOrbitAngle.rounded(issued.omega0_rad);
  return issued;
}

StateVector state_vector_at(Ephemeris elements, GpsTime time) {
  constexpr double kStepS = 0.25;
  elements.satellite.system = System::kGalileo;  // Keplerian, with the same gravity and no leap seconds
  elements = referred_to(elements, time, time);
  const Eigen::Vector3d before_m = state_at(elements, time, -kStepS).ecef_m;
  const Eigen::Vector3d now_m = state_at(elements, time).ecef_m;
  const Eigen::Vector3d after_m = state_at(elements, time, kStepS).ecef_m;
  return {now_m, (after_m - before_m) / (2 * kStepS), (after_m - 2 * now_m + before_m) / (kStepS * kStepS)};
}

}  // namespace navforge::gnss
