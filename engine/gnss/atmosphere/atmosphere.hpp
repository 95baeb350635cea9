#pragma once

#include <array>
#include <functional>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/line_of_sight.hpp"

namespace navforge::gnss {

/// The broadcast ionosphere, in seconds and semicircles. The defaults were broadcast on 2004-01-01. RTKLIB
/// and gnss-sdr assume the same ones until they are told others, which can take 12.5 minutes.
struct Klobuchar {
  std::array<double, 4> alpha = {0.1118e-7, -0.7451e-8, -0.5961e-7, 0.1192e-6};
  std::array<double, 4> beta = {0.1167e6, -0.2294e6, -0.1311e6, 0.1049e7};

  bool operator==(const Klobuchar&) const = default;
};

/// In semicircles. Nearer to a pole, the model is as it is there.
inline constexpr double kKlobucharLastLat = 0.416;
/// What the model's cubics are functions of, at a point. Angles are in semicircles.
double klobuchar_magnetic_lat(double lat, double lon);

/// The delay of the code on L1 (IS-GPS-200, figure 20-4). The model's steps, where its day ends and at local
/// midnight, are spread over about two minutes, and it levels off below the horizon.
double klobuchar_delay_m(const Klobuchar& model, GpsTime time, const Geodetic& place, double azimuth_rad,
                         double elevation_rad);

/// The model's delay straight up, made to agree with itself at the poles.
double klobuchar_vertical_m(const Klobuchar& model, GpsTime time, double lat_deg, double lon_deg);

/// The delay of the electrons that lie on a line. Up to 50 km that is `from_ground_m`. From 150 km up, the
/// vertical delay at each place, given by its unit vector, is spread over a Chapman layer and summed along
/// the line.
double at_any_height_m(double from_ground_m, const LineOfSight& line,
                       const std::function<double(const Eigen::Vector3d&)>& vertical_m);

/// Klobuchar's model at any height.
double ionosphere_delay_m(const Klobuchar& model, GpsTime time, const LineOfSight& line);

}  // namespace navforge::gnss
