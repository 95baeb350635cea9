#pragma once

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/ros/wire/sensor_messages.hpp"
#include "navforge/nav/stack/timeline.hpp"
#include "navforge/tools/ros/module.hpp"

// What more than one module reads or writes.
namespace navforge::ros::nodes {

/// Both `pose` and the transform from map to odom.
void publish_pose(Node& node, int64_t stamp_ns, const Pose2& map_T_body, const Pose2& odom_T_body,
                  const Eigen::Matrix3d& covariance);
void publish_command(Node& node, const Topic<msg::AckermannDriveStamped>& topic, const Command& command);
void publish_path(Node& node, const Topic<msg::Path>& topic, int64_t stamp_ns, std::span<const Pose2> poses);
void publish_map(Node& node, int64_t stamp_ns, const OccupancyGrid& map, std::span<const Landmark> landmarks);
/// A map that cannot be used gets a warning instead. One with no cells takes the last away.
void subscribe_map(Node& node, std::function<void(OccupancyGrid)> take);

/// `odom` leads the timeline. The flag is set after a gap.
void subscribe_odometry(Node& node, stack::Timeline& timeline,
                        std::function<void(const Odometry&, bool)> take);

/// Calls `action` once if the wheels have already rolled when they are first heard, as after a server's
/// restart.
void on_late_start(Node& node, const Vehicle& vehicle, std::function<void()> action);

/// The transform from map to odom, from whoever localises.
class MapToOdom {
 public:
  explicit MapToOdom(Node& node);

  /// None if it is over half a second older than the stamp, or the pose has been lost since.
  std::optional<Pose2> map_T_odom(int64_t stamp_ns) const;
  /// Whether the localiser has had its say on the odometry of that stamp.
  bool reaches(int64_t stamp_ns) const { return stamp_ns_ >= stamp_ns; }

 private:
  std::optional<Pose2> map_T_odom_;
  int64_t stamp_ns_ = 0;
};

/// Commands by hand, from `drive_manual` and `cmd_vel`.
class Teleop {
 public:
  static constexpr Steady::duration kHold = std::chrono::milliseconds(250);

  Teleop(Node& node, const ServerSetup& setup);
  /// Within the mission's and the car's limits. None once they have stopped coming.
  std::optional<Command> command() const {
    return Steady::now() < until_ ? std::optional(command_) : std::nullopt;
  }
  /// Of those that were not finite.
  int64_t dropped_count() const { return dropped_count_; }

 private:
  int64_t dropped_count_ = 0;
  Command command_;
  Steady::time_point until_;
};

/// The emergency stop. The vehicle latches it too, so it outlasts a restart of either side.
class StopLatch {
 public:
  explicit StopLatch(Node& node);
  bool is_latched() const { return latched_; }

 private:
  bool latched_ = false;
  Steady::time_point heed_vehicle_from_;
};

}  // namespace navforge::ros::nodes
