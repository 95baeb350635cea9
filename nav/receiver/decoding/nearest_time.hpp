#pragma once

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::receiver {

/// The instant nearest to `near` that is this far into its week, or into some other cycle.
constexpr GpsTime nearest_time(GpsTime near, int64_t into_ns, int64_t cycle_ns = kNsPerWeek) {
  return near + (floor_mod(into_ns - near.ns + cycle_ns / 2, cycle_ns) - cycle_ns / 2);
}

}  // namespace navforge::receiver
