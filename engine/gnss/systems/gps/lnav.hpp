#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss::lnav {

/// What subframes 1 to 3 hold besides the time and the ephemeris.
struct SpareTerms {
  int telemetry;  // the message, the integrity status flag and a reserved bit
  int flags;      // alert and anti-spoofing
  Bits reserved;  // the 87 of subframe 1
  int aodo;
};
SpareTerms usual_spare_terms(System system);

/// The first 900 bits of the frame that starts at `frame`.
Bits ephemeris_subframes(const Ephemeris& ephemeris, GpsTime frame, const SpareTerms& spare);

}  // namespace navforge::gnss::lnav
