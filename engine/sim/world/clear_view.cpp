#include "navforge/engine/sim/world/clear_view.hpp"

#include <algorithm>

#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/world/rays.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {
namespace {

// Since when the surroundings have done nothing to the satellite's signals.
int64_t undisturbed_since_ns(const Surroundings& around, gnss::SatelliteId satellite, int64_t t_ns) {
  if (around.ground || around.has_solids()) return t_ns;
  int64_t since_ns = 0;
  const auto avoid = [&](const RunSpan& span) {
    if (span.from_ns <= t_ns) since_ns = std::max(since_ns, std::min(span.to_ns, t_ns));
  };
  for (const RunSpan& tunnel : around.tunnels) avoid(tunnel);
  for (const SkyMask& mask : around.masks) avoid(mask.span);
  for (const Jammer& jammer : around.jammers) avoid(jammer.span);
  for (const Spoofer& spoofer : around.spoofers) avoid(spoofer.span);
  for (const Echo& echo : around.echoes) {
    if (echo.applies(satellite, echo.span.from_ns)) avoid(echo.span);
  }
  return since_ns;
}

// Since when, back to `earliest`, the satellite has been on the air at the same power.
GpsTime unchanged_since(const gnss::Sky& sky, gnss::SatelliteId satellite, GpsTime time, GpsTime earliest) {
  GpsTime since = time;
  while (since > earliest) {
    const gnss::TimeSpan on_air = sky.flight(satellite, since - 1).broadcast.on_air;
    if (!on_air.contains(since - 1)) break;
    since = std::max(earliest, on_air.first);
  }
  for (const gnss::SatelliteEvent& event : sky.events()) {
    if (!event.is_of(satellite) || time < event.from) continue;
    since = std::max(since, event.to <= time ? event.to : event.power_dbps != 0 ? time : event.from);
  }
  return since;
}

}  // namespace

void MotionBound::extend(const Site& site, int64_t to_ns) {
  const auto include = [&](int64_t t_ns) {
    const AntennaPose at = site.pose_at(t_ns);
    const Eigen::Vector3d boresight_ecef = at.ecef_R_body * site.antenna.mount.body_R_sensor.col(2);
    const double cos_tilt = std::clamp(boresight_ecef.dot(at.ecef_m.normalized()), -1.0, 1.0);
    tilt_deg = std::max(tilt_deg, std::acos(cos_tilt) / kRadPerDeg);
    speed_mps = std::max(speed_mps, at.ecef_mps.norm());
    until_ns = t_ns;
  };
  // Rays are traced only at their own knots, and the spline's are far apart only where the motion is steady.
  const std::vector<int64_t>& knots_ns = site.trajectory->knots_ns();
  while (until_ns < to_ns) {
    const auto next = std::ranges::upper_bound(knots_ns, until_ns);
    const int64_t next_ns = until_ns < 0 ? 0 : next == knots_ns.end() ? to_ns : std::min(*next, to_ns);
    include((next_ns + Rays::kKnotNs - 1) / Rays::kKnotNs * Rays::kKnotNs);
  }
}

int64_t clear_view_since_ns(const Site& site, const gnss::Signal& signal, gnss::SatelliteId satellite,
                            const MotionBound& motion, int64_t t_ns, double least_cn0_dbhz) {
  constexpr double kMetresPerDeg = 80e3;  // of the antenna's travel, with the parallax
  constexpr double kTiltMarginDeg = 3;    // between the spline's knots, and for the Earth's flattening
  constexpr double kLongestS = 3600;
  constexpr double kRangeLossDb = 2;  // at most, in that time
  if (t_ns > motion.until_ns) return t_ns;
  const int64_t calm_ns = site.surroundings ? undisturbed_since_ns(*site.surroundings, satellite, t_ns) : 0;
  if (calm_ns == t_ns) return t_ns;

  const gnss::Sky& sky = *site.sky;
  const GpsTime time = site.start + t_ns;
  const Eigen::Vector3d antenna_ecef_m = site.pose_at(t_ns).ecef_m;
  const gnss::Reception seen = gnss::receive(sky, signal, satellite, time, antenna_ecef_m);
  const double room_deg = seen.elevation_deg - std::max(sky.elevation_mask_deg(), 0.0);
  if (!seen.visible || room_deg <= 0) return t_ns;
  const double range_m = (seen.satellite_ecef_m - antenna_ecef_m).norm();
  // Seen from the turning Earth, the fastest is E14 at its perigee, and of the geosynchronous ones QZSS.
  const double satellite_degps = range_m < 35'000e3 ? 0.02 : 0.006;
  const double rate_degps = satellite_degps + motion.speed_mps / kMetresPerDeg;
  const double back_s = std::min(kLongestS, room_deg / 2 / rate_degps);
  const double lowest_deg = seen.elevation_deg - back_s * rate_degps;

  const double weakest_dbhz =
      site.antenna.pattern
          ? sky.cn0_dbhz(range_m, 1, satellite.system) +
                site.antenna.pattern->least_gain_db(lowest_deg - motion.tilt_deg - kTiltMarginDeg)
          : sky.cn0_dbhz(range_m, std::sin(lowest_deg * kRadPerDeg), satellite.system);
  if (weakest_dbhz + sky.power_db(signal) + gnss::effect_of(sky.events(), satellite, time, &signal).power_db -
          kRangeLossDb <
      least_cn0_dbhz)
    return t_ns;
  const GpsTime earliest = std::max(site.start + calm_ns, time - ns_from_seconds(back_s));
  return unchanged_since(sky, satellite, time, earliest) - site.start;
}

}  // namespace navforge::sim
