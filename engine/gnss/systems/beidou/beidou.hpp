#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

extern const Signal kBeidouB1I;
extern const Signal kBeidouB2I;
extern const Signal kBeidouB3I;
extern const Signal kBeidouB1C;
extern const Signal kBeidouB2a;
extern const Signal kBeidouB2b;

/// The Neumann-Hoffman code that goes with D1. Empty for the satellites that send D2.
Bits beidou_secondary_code(int prn);

/// The 30 s that `time` falls in: a frame of D1, or from a GEO ten frames of D2.
Frame beidou_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

/// The frame that `time` falls in: 18 s of B-CNAV1, 3 s of B-CNAV2 or 1 s of B-CNAV3.
Frame bcnav1_frame(const Sky& sky, SatelliteId satellite, GpsTime time);
Frame bcnav2_frame(const Sky& sky, SatelliteId satellite, GpsTime time);
Frame bcnav3_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

std::vector<Ephemeris> nominal_beidou_orbits();

}  // namespace navforge::gnss
