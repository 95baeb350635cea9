#pragma once

#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/lidar/lidar_config.hpp"

namespace navforge::sim {

/// A return, in the lidar's frame as it stood when the point was measured. The layout is that of the
/// messages.
struct LidarPoint {
  float x_m, y_m, z_m;
  float intensity;  // always 1, as surfaces have no reflectivity
  float time_s;     // since the scan's first beam
  uint16_t ring;
  uint16_t unused = 0;
};

struct PointCloud {
  int64_t t_ns;  // of the first beam
  std::vector<LidarPoint> points;
};

inline constexpr const char* kPointsStream = "lidar_points";

/// Its records are laid out as a scan's are, with each beam's rings together.
Sensor point_cloud_sensor(const LidarConfig& config, const Stage& stage);
size_t words_per_cloud(const LidarConfig& config);
PointCloud cloud_of(const LidarConfig& config, std::span<const ScanWord> record);
/// The level scan, with each range cut to the nearest point that the car could hit on level ground.
Scan nearest_at_any_height(Scan scan, const PointCloud& cloud, const LidarConfig& lidar,
                           const Vehicle& vehicle);

/// A file for each scan, in the folder `lidar`.
SensorFile point_cloud_files(const LidarConfig& config);

}  // namespace navforge::sim
