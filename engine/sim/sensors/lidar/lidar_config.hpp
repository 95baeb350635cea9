#pragma once

#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"

namespace navforge::sim {

/// A scan's record is the time of its last beam in one word, and then its ranges as floats, two to a word.
struct ScanWord {
  int64_t bits;
};

/// Each beam of a scan fires all rings at once.
struct LidarRings {
  enum class Files { kBin, kPly, kNone };

  std::vector<double> elevations_rad;
  Mount mount;
  Files files = Files::kBin;
};

struct LidarConfig {
  double rate_hz = 20;
  Scan layout;  // all of a scan but its time and the values of its ranges
  double height_m = 0;
  double noise_m = 0.01;
  double dropout_share = 0.005;
  std::optional<LidarRings> rings;

  size_t words_per_scan() const { return 1 + (layout.ranges_m.size() + 1) / 2; }
  Mount level_mount() const {
    const Pose2& pose = layout.body_T_lidar;
    return {{pose.x_m, pose.y_m, height_m},
            Eigen::AngleAxisd(pose.yaw_rad, Eigen::Vector3d::UnitZ()).matrix()};
  }
  Scan scan_of(std::span<const ScanWord> record) const;
  streams::RowLayout columns() const;
};

void read_sensor(const Keys& root, StageConfig& stage, std::vector<LidarConfig>& configs);
void add_sensor(const LidarConfig& config, SensorSetup& setup);
std::vector<CsvFile> describe_files(const LidarConfig& kind);

}  // namespace navforge::sim
