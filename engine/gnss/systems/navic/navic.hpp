#pragma once

#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

extern const Signal kNavicL5;

/// The four subframes, 48 s, that `time` falls in.
Frame navic_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

std::vector<Ephemeris> nominal_navic_orbits();

namespace navic {
/// NavIC sends Klobuchar's terms for its own carrier.
Klobuchar ionosphere_on_l5(const Sky& sky);
}  // namespace navic

}  // namespace navforge::gnss
