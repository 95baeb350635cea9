#include "navforge/engine/sim/scenario/sensor_frames.hpp"

namespace navforge::sim {

std::vector<std::string> frame_names(const ScenarioConfig& config) {
  std::vector<std::string> names = {"body", "camera"};
  for (const Antenna& antenna : config.antennas) names.push_back(antenna.name);
  for (const ImuConfig& imu : config.sensors<ImuConfig>()) names.push_back(imu.name);
  if (config.sensor<LidarConfig>() != nullptr) names.emplace_back("lidar");
  for (const ListedCameraConfig& listed : config.sensors<ListedCameraConfig>())
    names.push_back(listed.config.name);
  return names;
}

std::optional<SensorFrame> sensor_frame(const ScenarioConfig& config, const std::string& name) {
  if (name == "body") return SensorFrame();
  if (name == "camera") {
    const auto* camera = config.sensor<CameraConfig>();
    return SensorFrame{
        {config.camera_mount.position_body_m, config.camera_mount.body_R_sensor * flu_R_optical()},
        camera != nullptr ? std::optional(camera->rate_hz) : std::nullopt,
        true};
  }
  for (const Antenna& antenna : config.antennas) {
    if (antenna.name == name) return SensorFrame{antenna.mount};
  }
  for (const ImuConfig& imu : config.sensors<ImuConfig>()) {
    if (imu.name == name) return SensorFrame{config.frames.at(name), imu.rate_hz};
  }
  if (const auto* lidar = config.sensor<LidarConfig>(); lidar != nullptr && name == "lidar")
    return SensorFrame{lidar->rings ? lidar->rings->mount : lidar->level_mount(), lidar->rate_hz};
  for (const ListedCameraConfig& listed : config.sensors<ListedCameraConfig>()) {
    if (listed.config.name == name)
      return SensorFrame{listed.calibrated(config.imu_mount).camera.mount, listed.config.rate_hz, true};
  }
  return std::nullopt;
}

}  // namespace navforge::sim
