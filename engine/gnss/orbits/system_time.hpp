#pragma once

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/orbits/satellite.hpp"

namespace navforge::gnss {

/// Both ends belong to it.
struct TimeSpan {
  GpsTime first;
  GpsTime last;

  bool contains(GpsTime time) const { return first <= time && time <= last; }
  bool overlaps(const TimeSpan& other) const { return first <= other.last && other.first <= last; }
};

/// A turn of every system's message starts on this grid of the system's own time.
inline constexpr int64_t kMessageFrameNs = 30 * kNsPerSecond;

/// What a system's clock reads at `time`, to whole seconds, counted like GPS time from 1980-01-06. For
/// GLONASS it is UTC, without Moscow's three hours, and an inserted second repeats the one before. The
/// other systems do not depend on `leaps`.
GpsTime system_reading(System system, GpsTime time, const LeapTable& leaps = {});
GpsTime time_of_reading(System system, GpsTime reading, const LeapTable& leaps = {});

/// The latest time up to `time` at which the system's clock reads a multiple of `step_ns`.
GpsTime floor_to_step(System system, GpsTime time, int64_t step_ns, const LeapTable& leaps = {});
/// The first start of a frame from `time` on.
GpsTime next_frame_start(System system, GpsTime time, const LeapTable& leaps = {});

}  // namespace navforge::gnss
