#include "navforge/engine/jobs/drive/stack_setup.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/jobs/fuse/settings.hpp"
#include "navforge/engine/sim/car/mission.hpp"

namespace navforge::drive {
namespace {

fusion::Config fusion_config(const sim::Scenario& scenario, const SensorSuite& suite) {
  fuse::Settings settings;
  settings.imu = suite.imu.value_or(settings.imu);
  fuse::adopt_vehicle(scenario.config, settings);
  if (scenario.mission->uses_receiver) {
    fuse::adopt_receiver_fixes(scenario.config.sky.truth, settings);
    settings.filter.gnss.antenna_body_m = scenario.channels[0].antenna.mount.position_body_m;
  } else {
    fuse::adopt_fixes(*scenario.config.sensor<sim::GpsConfig>(), scenario.config.sky.truth, settings);
    settings.filter.gnss.antenna_body_m = suite.gps_antenna_body_m;
  }
  settings.filter.vehicle.side_slip_rad_per_g = 1 / scenario.stage.vehicle.rear_cornering_per_rad;
  return settings.config();
}

}  // namespace

SensorSuite::SensorSuite(const sim::ScenarioConfig& scenario)
    : vehicle(scenario.vehicle), origin(scenario.origin.value_or().place) {
  if (const auto* only = scenario.sensor<sim::OdometerConfig>()) odometer = *only;
  if (const auto* first = scenario.sensor<sim::ImuConfig>()) imu = *first;
  if (const auto* only = scenario.sensor<sim::LidarConfig>()) lidar = *only;
  if (const auto* only = scenario.sensor<sim::CameraConfig>()) camera = *only;
  if (const auto* gps = scenario.sensor<sim::GpsConfig>())
    gps_antenna_body_m = scenario.antennas[gps->antenna].mount.position_body_m;
}

std::optional<odometry::GyroAxis> SensorSuite::gyro() const {
  if (!imu) return std::nullopt;
  return odometry::GyroAxis{imu->mount.body_R_sensor.row(2).transpose() *
                            (imu->output == sim::ImuOutput::kIncrements ? imu->rate_hz : 1)};
}

double SensorSuite::sighted_speed_mps(double command_delay_s) const {
  if (!lidar) return INFINITY;
  return std::max(0.05,
                  control::sighted_speed_mps(vehicle, command_delay_s + 1 / lidar->rate_hz,
                                             lidar->layout.body_T_lidar.x_m + lidar->layout.max_range_m));
}

mapping::PositionFix SensorSuite::planar_fix(const fusion::PositionFix& fix) const {
  return {fix.t_ns, MapFrame(origin).position_m(fix.ecef_m).head<2>(),
          std::sqrt(fix.covariance_enu_m2.topLeftCorner<2, 2>().trace() / 2), gps_antenna_body_m.head<2>()};
}

stack::PoseTrackerConfig tracker_config(const sim::Scenario& scenario, const SensorSuite& suite) {
  const sim::Mission& mission = *scenario.mission;
  stack::PoseTrackerConfig config = {.initial_pose = mission.initial_pose,
                                     .gyro = suite.gyro(),
                                     .uses_lidar = mission.uses_lidar,
                                     .landmarks = mission.landmarks,
                                     .origin = suite.origin,
                                     .seed = scenario.stage.seed};
  if (mission.knows == sim::Knowledge::kNothing && mission.uses_lidar)
    config.mapper = {.may_coarsen = true, .start = mission.initial_pose, .vehicle = suite.vehicle};
  config.may_leave_map = mission.map_file.has_value();
  if (mission.uses_camera && suite.camera) config.camera = suite.camera->camera;
  if (mission.uses_gnss || mission.uses_receiver) config.gnss = fusion_config(scenario, suite);
  return config;
}

control::PilotOptions pilot_options(const sim::Scenario& scenario) {
  const sim::Mission& mission = *scenario.mission;
  const double delay_s = seconds_from_ns(mission.command_delay_ns);
  const SensorSuite suite(scenario.config);
  const double sighted_mps = suite.sighted_speed_mps(delay_s);
  const bool looks_ahead = suite.lidar && std::abs(wrapped_rad(suite.lidar->layout.body_T_lidar.yaw_rad)) <
                                              -suite.lidar->layout.first_angle_rad + 1e-9;
  const sim::Arena& arena = *scenario.stage.arena;
  if (mission.has_job() && !looks_ahead &&
      (!arena.obstacles().empty() || (!arena.scenery().town.empty() && mission.map.cells.empty())))
    warn("the car has no lidar that looks ahead, so it will not see what is in its way");
  if (mission.has_job() && sighted_mps < mission.max_speed_mps)
    warn(fmt::format("the car keeps to {:.1f} m/s, so that it can stop within /lidar/max_range_m",
                     sighted_mps));
  return {.max_speed_mps = std::min(sighted_mps, mission.max_speed_mps),
          .command_delay_s = delay_s,
          .patience_s = mission.patience_s,
          .corridor_m = mission.corridor_m,
          .enters_unknown =
              mission.knows == sim::Knowledge::kNothing || (mission.map_file && mission.uses_lidar)};
}

}  // namespace navforge::drive
