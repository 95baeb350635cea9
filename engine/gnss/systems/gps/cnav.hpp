#pragma once

#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"
#include "navforge/engine/gnss/systems/gps/cnav_terms.hpp"

// The messages of CNAV and the subframes of CNAV-2, for an ephemeris with_cnav_times().
namespace navforge::gnss {

namespace cnav {

/// Types 10, 11 and 30: the bits after the alert flag.
Bits first_ephemeris_part(const Ephemeris& p, const Status& status, int week);
Bits second_ephemeris_part(const Ephemeris& p);
Bits clock_and_ionosphere(const Ephemeris& p, const Status& status, const Klobuchar& ionosphere);

/// The 300 bits of the message that ends at `end`.
Bits message(SatelliteId satellite, int type, GpsTime end, const Bits& data);

}  // namespace cnav

namespace cnav2 {

/// Subframe 2 of the frame that starts at `start`, up to its CRC.
Bits ephemeris_subframe(const Ephemeris& p, const cnav::Status& status, GpsTime start);

/// The 1,800 symbols, from subframes 2 and 3 up to their CRCs.
Bits coded_frame(GpsTime start, const Bits& second, const Bits& third);

}  // namespace cnav2

}  // namespace navforge::gnss
