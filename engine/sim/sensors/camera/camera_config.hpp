#pragma once

#include "navforge/engine/core/plane/camera.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"

namespace navforge::sim {

struct CameraConfig {
  Camera camera;
  double rate_hz = 10;
  double max_range_m = 15;
};

void read_sensor(const Keys& root, StageConfig& stage, std::vector<CameraConfig>& configs);
void add_sensor(const CameraConfig& config, SensorSetup& setup);
std::vector<CsvFile> describe_files(const CameraConfig& kind);

}  // namespace navforge::sim
