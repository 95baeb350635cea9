#pragma once

#include <deque>

#include "navforge/nav/fusion/navigator.hpp"
#include "navforge/nav/localization/localizer.hpp"
#include "navforge/nav/mapping/mapper.hpp"
#include "navforge/nav/odometry/dead_reckoning.hpp"

namespace navforge::stack {

struct PoseTrackerConfig {
  std::optional<Pose2> initial_pose;  // at the first odometry
  double initial_sigma_m = 0.1;
  double initial_sigma_rad = 0.05;
  std::optional<odometry::GyroAxis> gyro;
  // Each of the three is a way to localise. With none, the pose is dead-reckoned from the initial one.
  bool uses_lidar = false;
  std::optional<Camera> camera;
  std::optional<fusion::Config> gnss;
  std::vector<Landmark> landmarks;
  Geodetic origin;  // of the map frame
  uint64_t seed = 0;
  int64_t gnss_period_ns = 500'000'000;  // of the GNSS/INS poses that the localiser is given
  odometry::DeadReckoningOptions odometry;
  localization::LocalizerOptions localizer;
  /// With this the lidar makes a map, from the initial pose, and there is no other way to localise.
  std::optional<mapping::MapperOptions> mapper;
  /// Where much of a scan lies beyond the map, a mapper takes over from the localiser until the car is back.
  bool may_leave_map = false;
  bool extends_map = false;     // with what it sees there, which takes a pause on its return
  double leaving_share = 0.35;  // of the returns
  double rejoining_share = 0.2;
  double most_through_walls = 0.15;
  double rejoining_sigma_m = 0.2;

  bool uses_map() const { return uses_lidar || camera; }
};

/// Where the vehicle is on the map, from whichever sensors it has.
class PoseTracker {
 public:
  PoseTracker(const OccupancyGrid& map, const Vehicle& vehicle, const PoseTrackerConfig& config);

  /// Give the IMU's samples up to a wheel reading before it.
  void add(const fusion::ImuSample& sample);
  void add(const odometry::WheelReading& wheels);
  /// In place of the wheels.
  void add(const Odometry& odometry);
  void add(const Scan& scan);
  void add(const CameraFrame& frame);
  void add(const fusion::PositionFix& fix);

  /// For a tracker with no way to localise: what another one has found.
  void place(const std::optional<Pose2>& map_T_odom) { map_T_odom_ = map_T_odom; }

  /// The latest; at rest before the first wheel reading.
  const Odometry& odometry() const { return history_.back(); }
  /// At the latest odometry. None while searching, lost, or in doubt of the initial pose.
  std::optional<Pose2> map_T_body() const;
  /// The same at a time in the last two seconds.
  std::optional<Pose2> map_T_body(int64_t t_ns) const;

  /// Whether it has only GNSS, which has a position and needs motion for a heading.
  bool lacks_only_heading() const { return navigator_ && !config_.uses_map() && navigator_->estimate(); }
  /// Ends the drive. The map that it has made or extended, which has no cells if it did neither.
  OccupancyGrid take_made_map();

  /// Of x, y and yaw. Zero when the pose is only dead-reckoned.
  Eigen::Matrix3d covariance() const {
    return localizer_ && !mapper_ ? localizer_->covariance() : Eigen::Matrix3d::Zero();
  }

 private:
  void pass_on_gnss();
  void watch_frontier(const Scan& scan);
  void end_mapping();
  std::optional<Pose2> localized() const;

  PoseTrackerConfig config_;
  Vehicle vehicle_;
  odometry::DeadReckoning reckoning_;
  std::deque<Odometry> history_ = {Odometry()};
  std::optional<Pose2> map_T_odom_;  // with no localiser
  std::optional<localization::Localizer> localizer_;
  std::optional<fusion::Navigator> navigator_;
  std::optional<mapping::Mapper> mapper_;
  OccupancyGrid map_;  // only if it may be left
  OccupancyGrid made_map_;
  bool is_beyond_map_ = false;
  int64_t next_gnss_ns_ = 0;
};

}  // namespace navforge::stack
