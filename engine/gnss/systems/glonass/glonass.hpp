#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

extern const Signal kGlonassG1;
extern const Signal kGlonassG2;

/// The 30 s of the GLONASS message that `time` falls in. A leap second cuts a frame short, and the next one
/// starts on the new minute.
Frame glonass_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

std::vector<Ephemeris> nominal_glonass_orbits();

namespace glonass {

inline constexpr int kTimeMark = 0b11111'00011'01110'10100'00100'10110;
/// The eight that follow a string's first 77 bits.
unsigned check_bits(const Bits& bits);

}  // namespace glonass

}  // namespace navforge::gnss
