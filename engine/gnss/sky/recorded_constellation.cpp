#include "navforge/engine/gnss/sky/recorded_constellation.hpp"

#include <algorithm>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/sky/screening.hpp"

namespace navforge::gnss {
namespace {

// Sets the cutover between two turns of one satellite.
void join_turns(Broadcast& old, Broadcast& fresh, const LeapTable& leaps) {
  const System system = old.ephemeris.satellite.system;
  const GpsTime toe = fresh.ephemeris.toe;
  const GpsTime from =
      constants_of(system).fits_after_toe ? std::min(old.on_air.last, toe) : old.ephemeris.toe;
  const GpsTime cutover =
      floor_to_step(system, from + (toe - from) / 2 + kMessageFrameNs / 2, kMessageFrameNs, leaps);
  old.next_cutover = fresh.cutover = cutover;

  model_of(system).renumber(old.ephemeris, fresh.ephemeris);

  // A short lapse is bridged. After a longer one, or a manoeuvre, the two are too far apart to slide from
  // one to the other in view, so the handover happens off the air.
  constexpr int64_t kMarginNs = 300 * kNsPerSecond;
  if (fresh.on_air.first - old.on_air.last < 2 * kMarginNs &&
      describe_one_orbit(old.ephemeris, fresh.ephemeris)) {
    old.on_air.last = fresh.on_air.first = cutover;
  } else {
    old.on_air.last = std::min(old.on_air.last, cutover - kMarginNs);
    fresh.on_air.first = std::max(fresh.on_air.first, cutover + kMarginNs);
  }
}

}  // namespace

RecordedConstellation::RecordedConstellation(std::span<const Ephemeris> ephemerides, const LeapTable& leaps) {
  for (const Ephemeris& ephemeris : ephemerides) {
    Broadcast turn{.ephemeris = ephemeris,
                   .on_air = model_of(ephemeris.satellite.system).fitted_span(ephemeris)};
    if (!satellites_.empty() && satellites_.back() == ephemeris.satellite) {
      join_turns(turns_.back(), turn, leaps);
    } else {
      satellites_.push_back(ephemeris.satellite);
    }
    turns_.push_back(turn);
  }
}

std::span<const Broadcast> RecordedConstellation::turns(SatelliteId satellite) const {
  return std::ranges::equal_range(turns_, satellite, {},
                                  [](const Broadcast& turn) { return turn.ephemeris.satellite; });
}

std::span<const Broadcast> RecordedConstellation::turns(System system) const {
  return std::ranges::equal_range(turns_, system, {},
                                  [](const Broadcast& turn) { return turn.ephemeris.satellite.system; });
}

Broadcast RecordedConstellation::broadcast(SatelliteId satellite, GpsTime time) const {
  const auto found = std::ranges::partition_point(turns_, [&](const Broadcast& turn) {
    if (turn.ephemeris.satellite != satellite) return turn.ephemeris.satellite < satellite;
    return turn.next_cutover && *turn.next_cutover <= time;
  });
  if (found == turns_.end() || found->ephemeris.satellite != satellite) {
    throw InputError("there is no ephemeris for {}", to_string(satellite));
  }
  return *found;
}

}  // namespace navforge::gnss
