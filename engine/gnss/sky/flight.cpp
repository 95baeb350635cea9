#include "navforge/engine/gnss/sky/flight.hpp"

namespace navforge::gnss {

SatelliteState Flight::state_at(GpsTime time, double offset_s) const {
  if (truth) {
    const double t_s = seconds_from_ns(time - truth->time) + offset_s;
    const OrbitMotion& orbit = truth->orbit;
    return {orbit.ecef_m + t_s * (orbit.ecef_mps + t_s / 2 * orbit.ecef_mps2),
            truth->clock_s + t_s * truth->clock_sps};
  }
  SatelliteState state = gnss::state_at(broadcast.ephemeris, time, offset_s);
  if (outgoing) {
    const SatelliteState old = gnss::state_at(*outgoing, time, offset_s);
    state.ecef_m += outgoing_weight * (old.ecef_m - state.ecef_m);
    state.clock_s += outgoing_weight * (old.clock_s - state.clock_s);
  }
  return state;
}

double Flight::mixed(double (*term)(const Ephemeris&)) const {
  const double value = term(broadcast.ephemeris);
  return outgoing ? value + outgoing_weight * (term(*outgoing) - value) : value;
}

}  // namespace navforge::gnss
