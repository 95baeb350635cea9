#pragma once

#include "navforge/engine/sim/scenario/common_keys.hpp"
#include "navforge/engine/sim/sensors/antenna.hpp"

namespace navforge::sim {

struct BaseStationConfig {
  Antenna antenna;                                   // less its place
  std::optional<double> lat_deg, lon_deg, height_m;  // none: the origin's
  Eigen::Vector3d offset_enu_m;
  std::optional<int> msm;  // with RTCM, 4 or 7
};

/// Reads the key "base". `antennas` are the vehicle's.
std::optional<BaseStationConfig> read_base_station(const Keys& observables,
                                                   const std::vector<Antenna>& antennas);

/// Its antenna, standing still. `at` is the key "base".
Antenna placed_base(const BaseStationConfig& base, const Location& at, const Geodetic& origin);

}  // namespace navforge::sim
