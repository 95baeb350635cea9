#pragma once

#include "navforge/engine/sim/scenario/scenario_config.hpp"

namespace navforge::sim {

/// A frame that is fixed to the body. A camera's has x right, y down and z forward.
struct SensorFrame {
  Mount mount;
  std::optional<double> rate_hz;  // of its sensor
  bool is_optical = false;
};

/// "body", "camera", and the names of the antennas, the IMUs, the lidar and `cameras`.
std::vector<std::string> frame_names(const ScenarioConfig& config);
/// None for any other name. It may read a Kalibr file, and so throw InputError.
std::optional<SensorFrame> sensor_frame(const ScenarioConfig& config, const std::string& name);

}  // namespace navforge::sim
