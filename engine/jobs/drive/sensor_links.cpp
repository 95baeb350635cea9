#include "navforge/engine/jobs/drive/sensor_links.hpp"

#include "navforge/engine/measurements/simulated.hpp"

namespace navforge::drive {

SensorLinks::SensorLinks(const sim::Scenario& scenario)
    : simulation_(scenario, {.pace = runtime::Pace::kLockstep, .all_streams = false}) {
  measurements::Simulated source(simulation_);
  if (const auto* first = scenario.config.sensor<sim::ImuConfig>()) {
    sim::ImuConfig imu = *first;
    imu_ = source.imu(imu);
  }
  wheels_ = source.wheels();
  const auto* lidar = scenario.config.sensor<sim::LidarConfig>();
  if (lidar != nullptr) scans_ = source.scans();
  if (lidar != nullptr && lidar->rings)
    clouds_ = streams::Reader<sim::PointCloud>::of_ring<sim::ScanWord>(
        simulation_.sensor(sim::kPointsStream), [lidar](auto words) { return cloud_of(*lidar, words); });
  if (scenario.mission->uses_camera) frames_ = source.frames();
  if (scenario.mission->uses_gnss) fixes_ = source.fixes({});
  if (scenario.mission->uses_receiver) receiver_.emplace(simulation_);
}

void SensorLinks::deliver(int64_t t_ns, stack::Stack& stack) {
  const auto add = [&](const auto& measurement) { stack.add(measurement); };
  simulation_.advance_to(t_ns);
  fixes_.take_up_to(t_ns, [&](const measurements::ReceivedFix& fix) { late_fixes_.push_back(fix); });
  for (; !late_fixes_.empty() && late_fixes_.front().t_ns + late_fixes_.front().latency_ns <= t_ns;
       late_fixes_.pop_front())
    stack.add(fusion::PositionFix(late_fixes_.front()));
  if (receiver_) std::ranges::for_each(receiver_->fixes_by(t_ns), add);
  wheels_.take_up_to(t_ns, [&](const odometry::WheelReading& wheels) {
    imu_.take_up_to(wheels.t_ns, add);
    stack.add(wheels);
  });
  imu_.take_up_to(t_ns, add);
  scans_.take_up_to(t_ns, [&](const Scan& level) {
    const sim::ScenarioConfig& config = simulation_.scenario().config;
    Scan nearest = level;
    clouds_.take_up_to(level.t_ns, [&](const sim::PointCloud& cloud) {
      nearest = nearest_at_any_height(level, cloud, *config.sensor<sim::LidarConfig>(), config.vehicle);
    });
    stack.add(level, nearest);
  });
  frames_.take_up_to(t_ns, add);
}

}  // namespace navforge::drive
