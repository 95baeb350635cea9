#pragma once

#include "navforge/engine/core/plane/camera.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"

namespace navforge::sim {

/// The key `camera`, which the car's stack reads.
struct CameraConfig {
  Camera camera;
  double rate_hz = 10;
  double max_range_m = 15;
  std::string name = "camera";
  double time_offset_s = 0;  // a frame that is stamped t shows its middle row at t plus this
  double readout_s = 0;      // from the first row to the last
  double wrong_share = 0;    // of the features
};

/// An entry of `cameras`.
struct ListedCameraConfig {
  CameraConfig config;
  std::optional<std::filesystem::path> kalibr;
  std::optional<std::string> kalibr_entry;
  size_t kalibr_index = 0;  // among the entries that name that file

  /// With the terms of Kalibr's file, if there is one. Throws InputError.
  CameraConfig calibrated(const Mount& imu_mount) const;
};

void read_sensor(const Keys& root, StageConfig& stage, std::vector<CameraConfig>& configs);
void add_sensor(const CameraConfig& config, SensorSetup& setup);
std::vector<CsvFile> describe_files(const CameraConfig& kind);

void read_sensor(const Keys& root, StageConfig& stage, std::vector<ListedCameraConfig>& configs);
void add_sensor(const ListedCameraConfig& config, SensorSetup& setup);
std::vector<CsvFile> describe_files(const ListedCameraConfig& kind);

}  // namespace navforge::sim
