#include "navforge/engine/gnss/signals/range_model.hpp"

#include "navforge/engine/gnss/atmosphere/troposphere.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::gnss {
namespace {

constexpr double kTypicalTravelS = 0.075;
constexpr int64_t kHalfStepNs = 20'000'000;  // of the Doppler's difference

// The satellite when the signal left it, in the Earth-fixed frame of the time of arrival.
SatelliteState state_at_departure(const Flight& flight, GpsTime arrival,
                                  const Eigen::Vector3d& antenna_ecef_m) {
  const auto state_for = [&](double travel_s) {
    SatelliteState state = flight.state_at(arrival, -travel_s);
    const double sin_turn = kEarthRateRadps * travel_s;  // 5e-6, so the series can stop here
    const double cos_turn = 1 - sin_turn * sin_turn / 2;
    const Eigen::Vector3d before_m = state.ecef_m;
    state.ecef_m.x() = cos_turn * before_m.x() + sin_turn * before_m.y();
    state.ecef_m.y() = cos_turn * before_m.y() - sin_turn * before_m.x();
    return state;
  };
  const auto travel_s_from = [&](const SatelliteState& state) {
    return (state.ecef_m - antenna_ecef_m).norm() / kSpeedOfLightMps;
  };
  // Each round cuts the error by range rate over c, 3e-6: from 10 m to under a nanometre. A fixed number
  // of rounds keeps the result smooth in time. The third moves so little that the line through the first two
  // serves for the orbit.
  SatelliteState first = state_for(kTypicalTravelS);
  const double travel_s = travel_s_from(first);
  if (travel_s == kTypicalTravelS) return first;
  SatelliteState state = state_for(travel_s);
  state.ecef_m +=
      (state.ecef_m - first.ecef_m) * ((travel_s_from(state) - travel_s) / (travel_s - kTypicalTravelS));
  return state;
}

}  // namespace

Reception receive(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                  const Viewpoint& antenna) {
  const Flight flight = sky.flight(satellite, arrival);
  const SatelliteState state = state_at_departure(flight, arrival, antenna.ecef_m);

  const LineOfSight line(antenna.place, antenna.enu_R_ecef * (state.ecef_m - antenna.ecef_m));

  double common_m = kSpeedOfLightMps * (flight.mixed(signal.group_delay_s) - state.clock_s -
                                        sky.system_ahead_s(satellite.system));
  if (sky.has_troposphere()) common_m += troposphere_delay_m(arrival, line);
  double ionosphere_m = 0;
  if (sky.has_ionosphere()) {
    const double ratio = kGpsL1Hz / signal.carrier_hz(sky, satellite);
    ionosphere_m = ratio * ratio * ionosphere_delay_m(sky.klobuchar(), arrival, line);
  }

  const double elevation_deg = line.elevation_rad / kRadPerDeg;
  const EventEffect events = effect_of(sky.events(), satellite, arrival);
  return {.visible = !events.outage && flight.broadcast.on_air.contains(arrival) &&
                     elevation_deg >= sky.elevation_mask_deg() && !line.meets_earth(),
          .satellite_ecef_m = state.ecef_m,
          .code_excess_m = common_m + ionosphere_m,
          .carrier_excess_m = common_m - ionosphere_m,
          .azimuth_deg = line.azimuth_rad / kRadPerDeg + (line.azimuth_rad < 0 ? 360 : 0),
          .elevation_deg = elevation_deg,
          .cn0_dbhz = sky.cn0_dbhz(line.range_m, line.direction_enu.z(), satellite.system) +
                      sky.power_db(signal) + events.power_db,
          .fault_m = -(events.stepped_m + events.ramped_m),
          .fault_mps = -events.ramp_mps};
}

Passage::Passage(const Eigen::Vector3d& antenna_ecef_m, const Eigen::Vector3d& velocity_ecef_mps)
    : before(antenna_ecef_m - velocity_ecef_mps * seconds_from_ns(kHalfStepNs)),
      after(antenna_ecef_m + velocity_ecef_mps * seconds_from_ns(kHalfStepNs)) {}

// A central difference, so that every term of the range, however small, is in its rate too.
double doppler_hz(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                  const Passage& antenna) {
  const auto carrier_range_m = [&](int64_t later_ns, const Viewpoint& moved) {
    Reception smooth = receive(sky, signal, satellite, arrival + later_ns, moved);
    smooth.fault_m = 0;
    return smooth.carrier_range_m(moved.ecef_m);
  };
  const double rate_mps =
      (carrier_range_m(kHalfStepNs, antenna.after) - carrier_range_m(-kHalfStepNs, antenna.before)) /
          seconds_from_ns(2 * kHalfStepNs) -
      effect_of(sky.events(), satellite, arrival).ramp_mps;
  return -rate_mps * signal.carrier_hz(sky, satellite) / kSpeedOfLightMps;
}

}  // namespace navforge::gnss
