#pragma once

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/line_of_sight.hpp"

namespace navforge::gnss {

/// A slant delay over the zenith's.
struct NiellMapping {
  double dry;
  double wet;
};

/// Niell's mapping functions of 1996, carried on down to the horizon.
NiellMapping niell_mapping(GpsTime time, double lat_deg, double sea_level_height_m, double sin_elevation);

/// The delay of the air that lies on the line: Saastamoinen's at the zenith, in the standard atmosphere at
/// 70% humidity, with Niell's mapping. It stays finite and smooth where the line meets the Earth.
/// `wet_factor` scales the water vapour.
double troposphere_delay_m(GpsTime time, const LineOfSight& line, double wet_factor = 1);

}  // namespace navforge::gnss
