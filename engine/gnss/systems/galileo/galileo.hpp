#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

extern const Signal kGalileoE1;
extern const Signal kGalileoE5a;
extern const Signal kGalileoE5b;
extern const Signal kGalileoE5;
extern const Signal kGalileoE6;

/// The 15 pages of I/NAV that `time` falls in. They start with each half minute on E5b, and 1 s later on E1.
Frame inav_e1_frame(const Sky& sky, SatelliteId satellite, GpsTime time);
Frame inav_e5b_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

/// The five pages of F/NAV, 50 s, that `time` falls in.
Frame fnav_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

std::vector<Ephemeris> nominal_galileo_orbits();

}  // namespace navforge::gnss
