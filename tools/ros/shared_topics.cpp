#include "navforge/tools/ros/shared_topics.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/tools/ros/command_intake.hpp"

namespace navforge::ros::nodes {

void publish_pose(Node& node, int64_t stamp_ns, const Pose2& map_T_body, const Pose2& odom_T_body,
                  const Eigen::Matrix3d& covariance) {
  publish_transform(node, stamp_ns, kMapFrame, kOdomFrame, map_T_body * odom_T_body.inverse());
  msg::PoseWithCovarianceStamped message = {header_of(stamp_ns, kMapFrame), {pose_message(map_T_body)}};
  constexpr int kAxes[] = {0, 1, 5};
  for (int i = 0; i < 9; ++i)
    message.pose.covariance[6 * kAxes[i / 3] + kAxes[i % 3]] = covariance(i / 3, i % 3);
  node.publish(topics::kPose, message);
}

void publish_command(Node& node, const Topic<msg::AckermannDriveStamped>& topic, const Command& command) {
  node.publish(topic, {header_of(command.t_ns, kBodyFrame),
                       {.steering_angle = static_cast<float>(command.steering_rad),
                        .speed = static_cast<float>(command.speed_mps)}});
}

void publish_path(Node& node, const Topic<msg::Path>& topic, int64_t stamp_ns, std::span<const Pose2> poses) {
  msg::Path path = {header_of(stamp_ns, kMapFrame)};
  std::vector<msg::PoseStamped> points;
  points.reserve(poses.size());
  for (const Pose2& pose : poses) points.push_back({path.header, pose_message(pose)});
  lend(path.poses, points);
  node.publish(topic, path);
}

void publish_map(Node& node, int64_t stamp_ns, const OccupancyGrid& map,
                 std::span<const Landmark> landmarks) {
  std::vector<LabelledPoint> points;
  for (const auto& [id, place_m] : landmarks) {
    const Eigen::Vector3f rounded_m = place_m.cast<float>();
    points.push_back({id, {rounded_m.x(), rounded_m.y(), rounded_m.z()}});
  }
  publish_cloud(node, topics::kLandmarks, header_of(stamp_ns, kMapFrame), {"x", "y", "z"}, points);
  if (map.cells.empty()) return;
  msg::OccupancyGrid message = {
      header_of(stamp_ns, kMapFrame),
      {time_of(stamp_ns), static_cast<float>(map.resolution_m), static_cast<uint32_t>(map.width),
       static_cast<uint32_t>(map.height), pose_message(map.map_T_grid)}};
  lend(message.data, std::span(reinterpret_cast<const int8_t*>(map.cells.data()), map.cells.size()));
  node.publish(topics::kMap, message);
}

void subscribe_map(Node& node, std::function<void(OccupancyGrid)> take) {
  node.subscribe(topics::kMap, [take = std::move(take)](const msg::OccupancyGrid& message) {
    const auto& info = message.info;
    const std::optional<Pose2> origin = planar(info.origin);
    const uint64_t cells = uint64_t{info.width} * info.height;
    if (cells == 0 && message.data._length == 0) return take({});
    if (!origin || !(info.resolution >= 0.001F && info.resolution <= 100) || cells != message.data._length ||
        cells > io::kMostMapCells)
      return warn(fmt::format("ignored a map of {} by {} cells of {} m, with {} values", info.width,
                              info.height, info.resolution, message.data._length));
    OccupancyGrid map = {*origin, info.resolution, static_cast<int>(info.width),
                         static_cast<int>(info.height)};
    map.cells.reserve(cells);
    // map_server's usual thresholds.
    for (const int8_t percent : items_of(message.data))
      map.cells.push_back(percent >= 65                   ? Occupancy::kOccupied
                          : percent >= 0 && percent <= 25 ? Occupancy::kFree
                                                          : Occupancy::kUnknown);
    take(std::move(map));
  });
}

void subscribe_odometry(Node& node, stack::Timeline& timeline,
                        std::function<void(const Odometry&, bool)> take) {
  node.subscribe(topics::kOdometry, [&timeline, take = std::move(take)](const msg::Odometry& message) {
    const std::optional<Odometry> odometry = odometry_of(message);
    const stack::Timeline::Step step =
        odometry ? timeline.advance(odometry->t_ns) : stack::Timeline::Step::kIgnored;
    if (step != stack::Timeline::Step::kIgnored)
      take(*timeline.placed(odometry), step == stack::Timeline::Step::kAfterGap);
  });
}

void on_late_start(Node& node, const Vehicle& vehicle, std::function<void()> action) {
  node.subscribe(topics::kJoints, [&vehicle, action = std::move(action),
                                   heard = false](const msg::JointState& message) mutable {
    if (heard) return;
    const std::optional<Joints> joints = joints_of(message, vehicle);
    heard = joints.has_value();
    if (joints && std::abs(joints->rolled_m.value_or(0)) > 0.1) action();
  });
}

MapToOdom::MapToOdom(Node& node) {
  node.subscribe(topics::kTransforms, [this](const msg::TFMessage& message) {
    for (const msg::Transform& each : items_of(message.transforms)) {
      if (std::string_view(each.header.frame_id) != kMapFrame ||
          std::string_view(each.child_frame_id) != kOdomFrame)
        continue;
      map_T_odom_ = planar(each.transform.translation, each.transform.rotation);
      stamp_ns_ = stamp_of(each.header);
    }
  });
  subscribe_status(node, kLocalizationStatus, [this](const Status& status) {
    if (!status.is_ok && status.stamp_ns > stamp_ns_) map_T_odom_.reset();
  });
}

// AMCL dates its transforms ahead, by a second unless told otherwise.
std::optional<Pose2> MapToOdom::map_T_odom(int64_t stamp_ns) const {
  const double age_s = seconds_from_ns(stamp_ns - stamp_ns_);
  return age_s > -2 && age_s <= 0.5 ? map_T_odom_ : std::nullopt;
}

Teleop::Teleop(Node& node, const ServerSetup& setup) {
  const auto take = [this, &setup](double speed_mps, double steering_rad) {
    if (!std::isfinite(speed_mps) || !std::isfinite(steering_rad)) {
      ++dropped_count_;
      return;
    }
    const double most_mps = setup.mission.max_speed_mps;
    const double most_rad = setup.suite.vehicle.max_steering_deg * kRadPerDeg;
    command_ = {0, std::clamp(speed_mps, -most_mps, most_mps), std::clamp(steering_rad, -most_rad, most_rad)};
    until_ = Steady::now() + kHold;
  };
  node.subscribe(topics::kDriveManual, [take](const msg::AckermannDriveStamped& message) {
    take(message.drive.speed, message.drive.steering_angle);
  });
  const auto take_twist = [take, &setup](const msg::Twist& twist) {
    const Command command = command_of(twist, setup.suite.vehicle);
    take(command.speed_mps, command.steering_rad);
  };
  node.subscribe(topics::kTwist, take_twist);
  node.subscribe(topics::kStampedTwist,
                 [take_twist](const msg::TwistStamped& message) { take_twist(message.twist); });
}

StopLatch::StopLatch(Node& node) {
  node.subscribe(topics::kEmergencyStop, [this](const msg::Bool& pressed) {
    latched_ = pressed.data;
    heed_vehicle_from_ = Steady::time_point::max();
    if (!latched_) heed_vehicle_from_ = Steady::now() + std::chrono::seconds(1);
  });
  // A release takes a while to reach the vehicle. If it never does, the latch closes again.
  subscribe_status(node, kVehicleStatus, [this](const Status& status) {
    latched_ |= status.message == kEmergencyStopMessage && Steady::now() >= heed_vehicle_from_;
  });
}

}  // namespace navforge::ros::nodes
