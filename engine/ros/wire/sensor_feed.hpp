#pragma once

#include <deque>

#include "navforge/engine/ros/wire/fields.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/engine/sim/sensors/gps/gps_fix_record.hpp"
#include "navforge/engine/sim/sensors/odometer/odometer.hpp"

namespace navforge::ros {

/// Reads a simulation's sensors from their rings, and sends them as ROS messages. Stamps are the scenario's
/// own time, in UTC.
class SensorFeed {
 public:
  static constexpr int64_t kPeriodNs = 20'000'000;

  /// Advertises the topics, and attaches to the rings. Both arguments outlive the feed. Odometry is for where
  /// no server reckons it. `later_ns` is added to every stamp.
  SensorFeed(runtime::Simulation& simulation, Outlet& outlet, bool with_odometry, int64_t later_ns = 0);

  int64_t stamp_ns(int64_t t_ns) const { return start_stamp_ns_ + t_ns; }

  /// Waits for the next multiple of the period. Sends all that was measured up to then, the truth and the
  /// clock. The wheels follow the other sensors, since they set the server going. False at the end of the
  /// run.
  bool send_step();
  /// Every step, and then all that is left, even if it arrives after the run.
  void send_all();

  /// When the message that is being sent is due, which may be between two steps.
  int64_t due_ns() const { return due_ns_; }
  /// Of the last beam sent.
  std::optional<int64_t> last_scan_ns() const { return last_scan_ns_; }

 private:
  struct BodyRecord {
    int64_t t_ns;
    sim::BodyState body;
  };
  class BodySource;

  template <class Part>
  void add_stream(const std::string& name, std::initializer_list<AnyTopic> topics,
                  std::function<void(std::span<const Part>)> send);
  void add_imu(const sim::ImuConfig& config, size_t index);
  void add_camera(const sim::CameraConfig& config);
  void add_lidar(const sim::LidarConfig& lidar);
  void add_odometer(const sim::OdometerConfig& odometer, bool with_odometry);
  void send_measured(int64_t t_ns);
  void send_mounts();
  void send_fix(const sim::GpsFix& fix);
  void send_scan(const Topic<msg::LaserScan>& topic, const sim::LidarConfig& lidar, const Scan& scan);
  void send_joints(const sim::OdometerConfig& odometer, const sim::OdometerRecord& wheels);
  void send_truth(const BodyRecord& record);

  runtime::Simulation& simulation_;
  Outlet& outlet_;
  int64_t due_ns_;
  int64_t start_stamp_ns_;
  streams::RecordReader<BodyRecord> body_;
  std::vector<std::function<void(int64_t)>> senders_;  // each sends one sensor's records up to a time
  std::vector<std::pair<std::string, Mount>> mounts_;
  std::deque<sim::GpsFix> late_fixes_;
  std::optional<int64_t> last_scan_ns_;
  bool mounts_are_sent_ = false;
};

/// The stamp of the scenario's start. Throws InputError if a stamp cannot hold its end.
int64_t start_stamp_ns(const sim::Stage& stage);

/// Has the simulation send all its sensors to `outlet` as it runs.
void attach_feed(runtime::Simulation& simulation, const std::shared_ptr<Outlet>& outlet);

}  // namespace navforge::ros
