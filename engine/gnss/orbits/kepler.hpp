#pragma once

#include "navforge/engine/gnss/orbits/ephemeris.hpp"

// The Keplerian terms of an ephemeris, as IS-GPS-200's tables 20-IV and 30-II use them.
namespace navforge::gnss {

/// The position `tk_s` after toe, in a frame that is the Earth's at toe and then turns at `frame_rate_radps`.
/// The clock is the relativistic term alone.
SatelliteState kepler_state(const Ephemeris& p, double tk_s, double frame_rate_radps);

/// The longitude of the ascending node at toe, in the Earth-fixed frame of that time.
double node_at_toe_rad(const Ephemeris& p);

double within_half_turn(double angle_rad);

/// Refers the orbit to another toe.
void move_elements(Ephemeris& p, GpsTime toe);

/// The nearest orbit, over the fit interval, that has no rates of A and delta n.
Ephemeris without_rates(const Ephemeris& modern);

}  // namespace navforge::gnss
