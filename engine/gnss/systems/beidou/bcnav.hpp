#pragma once

#include "navforge/engine/gnss/systems/beidou/bcnav_terms.hpp"

// The messages of B-CNAV3. `start` is that of the frame.
namespace navforge::gnss::bcnav {

/// Types 10 and 30: the bits after the second of the week.
Bits b2b_ephemeris(const Ephemeris& p, const Status& status);
/// `corrections` are the ionosphere, UTC and the Earth's orientation.
Bits b2b_clock(const Ephemeris& p, const Status& status, GpsTime start, const Bits& corrections);

/// The 1,000 symbols.
Bits b2b_frame(int prn, int type, GpsTime start, const Bits& data);

}  // namespace navforge::gnss::bcnav
