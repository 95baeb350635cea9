#pragma once

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/sky/true_sky_config.hpp"

namespace navforge::sim {

struct SatelliteEventConfig {
  gnss::SatelliteEvent event;  // less its times, which count from a start that is not yet known
  RunSpan span;
  std::optional<double> to_power_db;
};

struct SkyConfig {
  gnss::SkySettings settings;  // less what navigation files add
  std::vector<std::filesystem::path> ephemeris;
  std::optional<int64_t> ephemeris_shift_s;
  std::vector<SatelliteEventConfig> events;
  TrueSkyConfig truth;
};

inline constexpr double kMostAddedPowerDb = 30;

/// Reads the root's key "sky".
SkyConfig read_sky(const Keys& root);

}  // namespace navforge::sim
