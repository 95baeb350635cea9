#pragma once

#include <vector>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"

// What the systems make their built-in satellites from.
namespace navforge::gnss {

/// From -1 to 1, and different for each satellite and term.
double scatter(int prn, int term);
inline double nominal_tgd_s(int prn) { return -4e-9 + 9e-9 * scatter(prn, 1); }

/// The satellites of a shell share one period and one drift of the node, so their pattern holds for
/// centuries.
struct Shell {
  double sqrt_a;
  double e;
  double e_spread;
  double inclination_deg;
  double delta_n_radps;
  double omega_dot_radps;
};

inline constexpr Shell kStationaryShell{6493.4, 4e-4, 2e-4, 0, 0, 0};

/// The small terms have the sizes that real ephemerides show.
Ephemeris orbit_in(const Shell& shell, SatelliteId satellite, double node_deg, double latitude_argument_deg);
/// Its ground track stays centred on one longitude.
Ephemeris synchronous_orbit(const Shell& shell, SatelliteId satellite, double node_deg, double longitude_deg);
/// Walker 24/3/1, and from the 25th on a spare in each plane, half way between two slots.
Ephemeris walker_orbit(const Shell& shell, SatelliteId satellite, int index, double first_node_deg);

std::vector<Ephemeris> all_quantised(std::vector<Ephemeris> orbits);
/// A quantised orbit, referred to another toe and quantised again.
Ephemeris issued_at(const Ephemeris& orbit, GpsTime toe);

/// In the Earth-fixed frame.
struct StateVector {
  Eigen::Vector3d ecef_m;
  Eigen::Vector3d ecef_mps;
  Eigen::Vector3d ecef_mps2;
};
/// For a system that does not send its orbits as Keplerian elements.
StateVector state_vector_at(Ephemeris elements, GpsTime time);

}  // namespace navforge::gnss
