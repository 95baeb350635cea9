#pragma once

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

extern const Signal kSbasL1;

/// The 250 bits of the message that starts on a whole second.
Bits sbas_message(const Sky& sky, SatelliteId satellite, GpsTime start);
/// The six messages, of a second each, that `time` falls in.
Frame sbas_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

std::vector<Ephemeris> nominal_sbas_orbits();

// RINEX's health has the four flags of the almanac, then a bit for "they are not known", and then one for "no
// ranging".
namespace sbas {
inline constexpr int kRangingOff = 1;
inline int service_flags(const Ephemeris& p) { return (p.health & 0b1'0000) != 0 ? 0 : p.health & 0b1111; }
inline int ura_index(const Ephemeris& p) {
  return (p.health & 0b10'0000) != 0 ? SbasTerms::kNoRanging : p.as<SbasTerms>().ura_index;
}
}  // namespace sbas

}  // namespace navforge::gnss
