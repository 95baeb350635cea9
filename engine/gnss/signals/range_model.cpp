#include "navforge/engine/gnss/signals/range_model.hpp"

#include "navforge/engine/gnss/atmosphere/troposphere.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/gnss/truth/wind_up.hpp"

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

// Shapiro's delay: 13 to 19 mm on the ground. It is left smooth for a line through the Earth.
double gravity_delay_m(const Eigen::Vector3d& from_ecef_m, const Eigen::Vector3d& to_ecef_m) {
  constexpr double kSchwarzschildRadiusM = 8.870056e-3;
  const double radii_m = from_ecef_m.norm() + to_ecef_m.norm();
  const double range_m = (from_ecef_m - to_ecef_m).norm();
  return kSchwarzschildRadiusM * std::log((radii_m + range_m) / (radii_m - range_m + 1));
}

// The terms that only precise positioning notices.
void add_small_terms(const TrueSky& truth, const Flight& flight, double carrier_hz, GpsTime arrival,
                     const Viewpoint& antenna, Reception& seen) {
  const SunAndMoon bodies = truth.sun_and_moon(arrival);
  const Eigen::Vector3d travel = (antenna.ecef_m - seen.satellite_ecef_m).normalized();
  double added_m = truth.gravity_delay ? gravity_delay_m(seen.satellite_ecef_m, antenna.ecef_m) : 0;
  if (truth.tides) added_m += travel.dot(bodies.solid_tide_ecef_m(antenna.ecef_m));
  const AntennaCalibration* sender = flight.truth ? flight.truth->antenna : nullptr;
  if (sender != nullptr || truth.wind_up) {
    const Eigen::Matrix3d axes = ecef_R_satellite(seen.satellite_ecef_m, bodies.sun_ecef_m());
    if (sender != nullptr) added_m += sender->nearest_band(carrier_hz).delay_m(axes.transpose() * travel);
    if (truth.wind_up) {
      const Eigen::Matrix3d& enu = antenna.enu_R_ecef;
      const Eigen::Matrix3d north_west_up =
          (Eigen::Matrix3d() << enu.row(1), -enu.row(0), enu.row(2)).finished().transpose();
      seen.dipole_ecef = sending_dipole(axes, travel);
      seen.wind_up_cycles =
          wind_up_cycles(seen.dipole_ecef, travel, antenna.ecef_R_antenna.value_or(north_west_up));
    }
  }
  seen.code_excess_m += added_m;
  seen.carrier_excess_m += added_m;
}

}  // namespace

Reception receive(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                  const Viewpoint& antenna) {
  const Flight flight = sky.flight(satellite, arrival);
  const SatelliteState state = state_at_departure(flight, arrival, antenna.ecef_m);

  const LineOfSight line(antenna.place, antenna.enu_R_ecef * (state.ecef_m - antenna.ecef_m));

  double common_m = kSpeedOfLightMps * (flight.mixed(signal.group_delay_s) - state.clock_s -
                                        sky.system_ahead_s(satellite.system));
  const TrueSky* truth = sky.truth();
  const TrueAtmosphere* air = truth != nullptr && truth->atmosphere ? &*truth->atmosphere : nullptr;
  if (sky.has_troposphere())
    common_m +=
        troposphere_delay_m(arrival, line, air != nullptr ? air->wet_factor(arrival, antenna.ecef_m) : 1);
  double ionosphere_m = 0;
  if (sky.has_ionosphere()) {
    const double ratio = kGpsL1Hz / signal.carrier_hz(sky, satellite);
    ionosphere_m = ratio * ratio *
                   (air != nullptr ? air->ionosphere_m(sky.klobuchar(), arrival, line)
                                   : ionosphere_delay_m(sky.klobuchar(), arrival, line));
  }

  const double elevation_deg = line.elevation_rad / kRadPerDeg;
  const EventEffect events = effect_of(sky.events(), satellite, arrival, &signal);
  Reception seen = {.visible = !events.outage && flight.broadcast.on_air.contains(arrival) &&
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
  if (truth != nullptr)
    add_small_terms(*truth, flight, signal.carrier_hz(sky, satellite), arrival, antenna, seen);
  return seen;
}

Passage::Passage(const Eigen::Vector3d& antenna_ecef_m, const Eigen::Vector3d& velocity_ecef_mps)
    : before(antenna_ecef_m - velocity_ecef_mps * seconds_from_ns(kHalfStepNs)),
      after(antenna_ecef_m + velocity_ecef_mps * seconds_from_ns(kHalfStepNs)) {}

Passage::Passage(const Eigen::Vector3d& antenna_ecef_m, const Eigen::Vector3d& velocity_ecef_mps,
                 const Eigen::Matrix3d& ecef_R_antenna, const Eigen::Vector3d& turn_ecef_radps)
    : Passage(antenna_ecef_m, velocity_ecef_mps) {
  const Eigen::AngleAxisd turn(turn_ecef_radps.norm() * seconds_from_ns(kHalfStepNs),
                               turn_ecef_radps.normalized());
  before.ecef_R_antenna = turn.inverse() * ecef_R_antenna;
  after.ecef_R_antenna = turn * ecef_R_antenna;
}

// A central difference, so that every term of the range, however small, is in its rate too.
double doppler_hz(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                  const Passage& antenna) {
  constexpr double kStepS = seconds_from_ns(2 * kHalfStepNs);
  Reception before = receive(sky, signal, satellite, arrival - kHalfStepNs, antenna.before);
  Reception after = receive(sky, signal, satellite, arrival + kHalfStepNs, antenna.after);
  before.fault_m = after.fault_m = 0;
  const double rate_mps =
      (after.carrier_range_m(antenna.after.ecef_m) - before.carrier_range_m(antenna.before.ecef_m)) / kStepS -
      effect_of(sky.events(), satellite, arrival).ramp_mps;
  return -rate_mps * signal.carrier_hz(sky, satellite) / kSpeedOfLightMps -
         std::remainder(after.wind_up_cycles - before.wind_up_cycles, 1) / kStepS;
}

}  // namespace navforge::gnss
