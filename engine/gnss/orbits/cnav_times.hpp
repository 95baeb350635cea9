#pragma once

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {

/// Of toe and toc, in CNAV, CNAV-2 and B-CNAV.
inline constexpr int64_t kCnavTimeStepNs = 300 * kNsPerSecond;

/// The same orbit and clock, referred to the nearest time that those messages can send.
inline Ephemeris with_cnav_times(const Ephemeris& p) {
  const GpsTime toe = floor_to_step(p.satellite.system, p.toe + kCnavTimeStepNs / 2, kCnavTimeStepNs);
  return referred_to(p, toe, toe);
}

}  // namespace navforge::gnss
