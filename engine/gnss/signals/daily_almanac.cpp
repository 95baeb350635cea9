#include "navforge/engine/gnss/signals/daily_almanac.hpp"

namespace navforge::gnss {

DailyAlmanac::DailyAlmanac(const Constellation& constellation, System system, GpsTime cycle_start,
                           int64_t time_step_ns)
    : constellation_(&constellation), system_(system), cycle_start_(cycle_start) {
  const GpsTime noon = cycle_start - floor_mod(cycle_start.ns, kNsPerDay) + kNsPerDay / 2;
  toa_ = noon - system_reading(system, noon).ns_of_week() % time_step_ns;
}

std::optional<Ephemeris> DailyAlmanac::entry(int prn) const {
  const SatelliteId satellite{system_, prn};
  const std::optional<Ephemeris> nearest = constellation_->ephemeris_near(satellite, toa_, kNsPerWeek);
  if (!nearest) return std::nullopt;
  Ephemeris orbit = referred_to(*nearest, toa_, toa_);
  orbit.health = constellation_->broadcast(satellite, cycle_start_).ephemeris.health;
  // An almanac has no delta n, so its semi-major axis must give the whole mean motion.
  orbit.sqrt_a *= std::cbrt(1 - orbit.delta_n_radps / orbit.mean_motion_radps());
  orbit.delta_n_radps = 0;
  return orbit;
}

}  // namespace navforge::gnss
