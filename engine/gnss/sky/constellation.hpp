#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {

/// An ephemeris and its turn in a satellite's message. Turns follow each other with no gap, and change at
/// the start of a frame.
struct Broadcast {
  Ephemeris ephemeris;                  // as a receiver decodes it
  std::optional<GpsTime> cutover;       // none for the first
  std::optional<GpsTime> next_cutover;  // none for the last
  TimeSpan on_air;                      // the part of the turn for which the ephemeris is good
};

/// Where ephemerides come from. Immutable.
class Constellation {
 public:
  virtual ~Constellation() = default;

  /// Sorted.
  virtual std::span<const SatelliteId> satellites() const = 0;
  /// The turn that `time` falls in, for one of satellites(). Allocates nothing.
  virtual Broadcast broadcast(SatelliteId satellite, GpsTime time) const = 0;
  /// That turn's ephemeris, for any satellite. None if there is none with its toe within `reach_ns`.
  std::optional<Ephemeris> ephemeris_near(SatelliteId satellite, GpsTime time, int64_t reach_ns) const {
    if (!std::ranges::binary_search(satellites(), satellite)) return std::nullopt;
    const Ephemeris nearest = broadcast(satellite, time).ephemeris;
    return std::abs(nearest.toe - time) <= reach_ns ? std::optional(nearest) : std::nullopt;
  }
};

}  // namespace navforge::gnss
