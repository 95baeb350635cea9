#include "navforge/engine/gnss/sky/nominal_constellation.hpp"

#include <algorithm>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {

NominalConstellation::NominalConstellation(const Systems& systems, const LeapTable& leaps) : leaps_(leaps) {
  for (const System system : systems) {
    for (const Ephemeris& orbit : model_of(system).nominal_orbits()) {
      satellites_.push_back(orbit.satellite);
      orbits_.push_back(orbit);
    }
  }
}

Broadcast NominalConstellation::broadcast(SatelliteId satellite, GpsTime time) const {
  const auto found = std::ranges::lower_bound(satellites_, satellite);
  if (found == satellites_.end() || *found != satellite) {
    throw InputError("there is no ephemeris for {}", to_string(satellite));
  }
  const System system = satellite.system;
  const SystemModel& model = model_of(system);
  const IssueSchedule& schedule = model.constants.schedule;
  const int64_t issue = floor_div(system_reading(system, time, leaps_).ns - schedule.first_s * kNsPerSecond,
                                  schedule.period_s * kNsPerSecond);
  const auto into_turn = [&](int64_t later_s) {
    return time_of_reading(system, {(schedule.first_s + issue * schedule.period_s + later_s) * kNsPerSecond},
                           leaps_);
  };
  const GpsTime toe = into_turn(schedule.toe_s);
  Ephemeris ephemeris = model.nominal_issue(orbits_[found - satellites_.begin()], toe, issue, leaps_);

  // A steady drift would outgrow af0, so the clock swings, once in eight years.
  constexpr double kSwingRadps = 2.5e-8;
  const double swing_s = std::min(4e-4, 0.5 * model.constants.af0.rounded(1));
  const int from_gps = static_cast<int>(system) - static_cast<int>(System::kGps);
  const double swing_rad = kSwingRadps * seconds_from_ns(toe.ns) + 2.4 * satellite.prn + from_gps;
  ephemeris.af0_s = model.constants.af0.rounded(swing_s * std::sin(swing_rad));
  ephemeris.af1_sps = model.constants.af1.rounded(swing_s * kSwingRadps * std::cos(swing_rad));

  const TimeSpan turn{into_turn(0), into_turn(schedule.period_s)};
  return {ephemeris, turn.first, turn.last, turn};
}

}  // namespace navforge::gnss
