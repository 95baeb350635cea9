#include "navforge/engine/ros/bag/bag.hpp"

#include "navforge/engine/ros/bag/bag_paths.hpp"
#include "navforge/engine/ros/bag/bag_writer.hpp"
#include "navforge/engine/ros/bag/run_note.hpp"
#include "navforge/engine/ros/wire/sensor_feed.hpp"
#include "navforge/engine/sim/sensors/lidar/point_cloud.hpp"

namespace navforge::ros::bags {
namespace {

// Each size is that of a sensor's messages with their rows, index entries and share of unused page.
double bag_bytes_per_s(const sim::ScenarioConfig& config) {
  double bytes_per_s = 850 / seconds_from_ns(SensorFeed::kPeriodNs);
  for (const sim::ImuConfig& imu : config.sensors<sim::ImuConfig>()) bytes_per_s += 375 * imu.rate_hz;
  if (const auto* gps = config.sensor<sim::GpsConfig>()) bytes_per_s += 580 * gps->receiver.rate_hz;
  if (const auto* odometer = config.sensor<sim::OdometerConfig>()) bytes_per_s += 1330 * odometer->rate_hz;
  if (const auto* camera = config.sensor<sim::CameraConfig>()) bytes_per_s += 800 * camera->rate_hz;
  for (const sim::ListedCameraConfig& listed : config.sensors<sim::ListedCameraConfig>())
    bytes_per_s += 2000 * listed.config.rate_hz;
  if (const auto* lidar = config.sensor<sim::LidarConfig>()) {
    const size_t point_bytes =
        lidar->rings ? lidar->rings->elevations_rad.size() * sizeof(sim::LidarPoint) : 0;
    bytes_per_s += (100 + (4.2 + static_cast<double>(point_bytes)) *
                              static_cast<double>(lidar->layout.ranges_m.size())) *
                   lidar->rate_hz;
  }
  return bytes_per_s;
}

struct Recorder {
  Recorder(const std::filesystem::path& file, runtime::Simulation& simulation)
      : bag(file, [this] { return feed.stamp_ns(feed.due_ns()); }), feed(simulation, bag, true) {}

  BagWriter bag;
  SensorFeed feed;
};

}  // namespace

std::vector<runtime::ExtraFile> bag_files(const sim::Scenario& scenario,
                                          const std::filesystem::path& run_folder) {
  start_stamp_ns(scenario.stage);  // a date that ROS cannot hold is refused before an earlier run is replaced
  const auto record = [run_folder](const std::filesystem::path& file, runtime::Simulation& simulation) {
    const auto recorder = std::make_shared<Recorder>(file, simulation);
    publish_run_note(recorder->bag, simulation.scenario(), run_folder, recorder->feed.stamp_ns(0));
    simulation.attach([recorder] {
      recorder->feed.send_all();
      recorder->bag.close();
    });
  };
  return {{scenario.config.rosbag == sim::BagStorage::kMcap ? "bag/bag_0.mcap" : "bag/bag_0.db3", record,
           bag_bytes_per_s(scenario.config), 100'000},
          {std::string("bag/") + kBagMetadataName, {}, 0, 4500}};
}

}  // namespace navforge::ros::bags
