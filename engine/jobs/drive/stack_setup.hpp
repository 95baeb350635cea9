#pragma once

#include "navforge/engine/sim/scenario/scenario.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/nav/control/pilot.hpp"
#include "navforge/nav/fusion/measurements.hpp"
#include "navforge/nav/mapping/mapper.hpp"
#include "navforge/nav/odometry/dead_reckoning.hpp"
#include "navforge/nav/stack/pose_tracker.hpp"

namespace navforge::drive {

/// What a scenario tells a navigation stack of the car and its sensors.
struct SensorSuite {
  explicit SensorSuite(const sim::ScenarioConfig& scenario);

  std::optional<odometry::GyroAxis> gyro() const;
  /// The fastest from which the car can stop within its lidar's range. Infinite with no lidar.
  double sighted_speed_mps(double command_delay_s) const;
  mapping::PositionFix planar_fix(const fusion::PositionFix& fix) const;

  Vehicle vehicle;
  Geodetic origin;
  sim::OdometerConfig odometer;
  std::optional<sim::ImuConfig> imu;  // the first
  std::optional<sim::LidarConfig> lidar;
  std::optional<sim::CameraConfig> camera;
  Eigen::Vector3d gps_antenna_body_m = Eigen::Vector3d::Zero();
};

/// How a mission localises.
stack::PoseTrackerConfig tracker_config(const sim::Scenario& scenario, const SensorSuite& suite);

/// How it drives. It warns where the lidar's range limits the speed.
control::PilotOptions pilot_options(const sim::Scenario& scenario);

}  // namespace navforge::drive
