#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/world/scene/reflections.hpp"
#include "navforge/engine/sim/world/site.hpp"

namespace navforge::sim {

/// What buildings and obstacles do to one signal at one knot. Rays change evenly from one knot's paths to the
/// next's. So that no motion is read ahead, the antenna is where the knot before would have it go.
struct StreetPaths {
  struct Wall {
    Reflection path;
    double amplitude;   // with its fading
    double lag_cycles;  // that the fading adds
  };

  double fresnel_v = 0;  // of the direct path
  std::vector<Wall> walls;
};

/// `at` is the antenna as foreseen, and the satellite is where it then sends from.
StreetPaths find_street_paths(const Site& site, const AntennaPose& at,
                              const Eigen::Vector3d& satellite_ecef_m, gnss::SatelliteId satellite,
                              double carrier_hz);

/// An antenna's gain for a left-handed wave, against that for a right-handed one.
double left_power_gain(const Site& site, const AntennaPose& at, const Eigen::Vector3d& arrival_ecef);

}  // namespace navforge::sim
