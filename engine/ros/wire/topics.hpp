#pragma once

#include <ros_messages.h>

#include <algorithm>
#include <string>

namespace navforge::ros {

/// Writers are always reliable, so that any reader matches them.
enum class Delivery {
  kStream,   // read with best effort: the next one is worth more than a repeat
  kEvent,    // read reliably
  kLatched,  // and the last one is kept for those who come later
  kRequest,  // of a service
  kReply,
};

struct AnyTopic {
  std::string name;  // within the car's namespace
  const dds_topic_descriptor_t* type;
  Delivery delivery;
};

/// A message is a C struct that owns nothing: its texts and sequences point into its maker's memory.
template <class Message>
struct Topic : AnyTopic {
  Topic(std::string topic_name, Delivery how);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NAVFORGE_ROS_MESSAGE(package, Type)                            \
  namespace msg {                                                      \
  using Type = package##_msg_dds__##Type##_;                           \
  }                                                                    \
  template <>                                                          \
  inline Topic<msg::Type>::Topic(std::string topic_name, Delivery how) \
      : AnyTopic{std::move(topic_name), &package##_msg_dds__##Type##__desc, how} {}
// NOLINTEND(bugprone-macro-parentheses)

NAVFORGE_ROS_MESSAGE(ackermann_msgs, AckermannDrive)
NAVFORGE_ROS_MESSAGE(ackermann_msgs, AckermannDriveStamped)
NAVFORGE_ROS_MESSAGE(diagnostic_msgs, DiagnosticArray)
NAVFORGE_ROS_MESSAGE(geometry_msgs, PoseStamped)
NAVFORGE_ROS_MESSAGE(geometry_msgs, PoseWithCovarianceStamped)
NAVFORGE_ROS_MESSAGE(geometry_msgs, Twist)
NAVFORGE_ROS_MESSAGE(geometry_msgs, TwistStamped)
NAVFORGE_ROS_MESSAGE(geometry_msgs, TwistWithCovarianceStamped)
NAVFORGE_ROS_MESSAGE(nav_msgs, OccupancyGrid)
NAVFORGE_ROS_MESSAGE(nav_msgs, Odometry)
NAVFORGE_ROS_MESSAGE(nav_msgs, Path)
NAVFORGE_ROS_MESSAGE(rosgraph_msgs, Clock)
NAVFORGE_ROS_MESSAGE(sensor_msgs, CameraInfo)
NAVFORGE_ROS_MESSAGE(sensor_msgs, Imu)
NAVFORGE_ROS_MESSAGE(sensor_msgs, JointState)
NAVFORGE_ROS_MESSAGE(sensor_msgs, LaserScan)
NAVFORGE_ROS_MESSAGE(sensor_msgs, NavSatFix)
NAVFORGE_ROS_MESSAGE(sensor_msgs, PointCloud2)
NAVFORGE_ROS_MESSAGE(std_msgs, Bool)
NAVFORGE_ROS_MESSAGE(std_msgs, Empty)
NAVFORGE_ROS_MESSAGE(std_msgs, String)
NAVFORGE_ROS_MESSAGE(tf2_msgs, TFMessage)
#undef NAVFORGE_ROS_MESSAGE

// docs/car/ros.md says what each holds.
namespace topics {
using enum Delivery;

inline const Topic<msg::Clock> kClock("clock", kStream);
inline const Topic<msg::Imu> kImu("imu", kStream);
inline const Topic<msg::NavSatFix> kFix("fix", kStream);
inline const Topic<msg::TwistWithCovarianceStamped> kFixVelocity("fix_velocity", kStream);
inline const Topic<msg::LaserScan> kScan("scan", kStream);
inline const Topic<msg::LaserScan> kObstacleScan("obstacle_scan", kStream);
inline const Topic<msg::PointCloud2> kPoints("points", kStream);
inline const Topic<msg::JointState> kJoints("joint_states", kStream);
inline const Topic<msg::PointCloud2> kFeatures("camera/features", kStream);
inline const Topic<msg::CameraInfo> kCameraInfo("camera/camera_info", kLatched);
inline const Topic<msg::Odometry> kTruth("ground_truth", kStream);
inline const Topic<msg::TFMessage> kMounts("tf_static", kLatched);
inline const Topic<msg::String> kDescription("robot_description", kLatched);
inline const Topic<msg::DiagnosticArray> kDiagnostics("diagnostics", kStream);

inline const Topic<msg::Odometry> kOdometry("odom", kStream);
inline const Topic<msg::TFMessage> kTransforms("tf", kStream);
inline const Topic<msg::OccupancyGrid> kMap("map", kLatched);
inline const Topic<msg::PointCloud2> kLandmarks("landmarks", kLatched);
inline const Topic<msg::Empty> kStartMapping("mapping/start", kEvent);
inline const Topic<msg::String> kSaveMap("mapping/save", kEvent);
inline const Topic<msg::Empty> kAbandonMapping("mapping/abandon", kEvent);
inline const Topic<msg::String> kLoadMap("mapping/load", kEvent);
inline const Topic<msg::Bool> kMappingActive("mapping/active", kLatched);
inline const Topic<msg::String> kMappingResult("mapping/result", kEvent);
inline const Topic<msg::PoseWithCovarianceStamped> kInitialPose("initialpose", kEvent);
inline const Topic<msg::PoseWithCovarianceStamped> kPose("pose", kStream);
inline const Topic<msg::PoseStamped> kGoal("goal_pose", kEvent);
inline const Topic<msg::Path> kRoute("follow_path", kEvent);
inline const Topic<msg::Empty> kCancelGoal("goal_cancel", kEvent);
inline const Topic<msg::String> kGoalResult("goal_result", kEvent);
inline const Topic<msg::Path> kPlan("plan", kLatched);

inline const Topic<msg::AckermannDriveStamped> kDriveAuto("drive_auto", kStream);
inline const Topic<msg::AckermannDriveStamped> kDriveManual("drive_manual", kStream);
inline const Topic<msg::Twist> kTwist("cmd_vel", kStream);
inline const Topic<msg::TwistStamped> kStampedTwist("cmd_vel", kStream);
inline const Topic<msg::AckermannDrive> kAckermann("ackermann_cmd", kStream);
inline const Topic<msg::AckermannDriveStamped> kStampedAckermann("ackermann_cmd", kStream);
inline const Topic<msg::AckermannDriveStamped> kDrive("drive", kStream);
inline const Topic<msg::Bool> kGuardOverride("guard_override", kStream);
inline const Topic<msg::Bool> kEmergencyStop("emergency_stop", kEvent);
/// Of the scenario's IMU with that index.
inline Topic<msg::Imu> imu(size_t index) {
  return {index == 0 ? "imu" : "imu" + std::to_string(index), kStream};
}

/// A camera's name, with only what ROS allows in that of a topic or a frame.
inline std::string plain_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return std::isdigit(name[0]) != 0 ? "cam" + name : name;
}
inline Topic<msg::PointCloud2> features(const std::string& camera) {
  return {plain_name(camera) + "/features", kStream};
}
inline Topic<msg::CameraInfo> camera_info(const std::string& camera) {
  return {plain_name(camera) + "/camera_info", kLatched};
}

}  // namespace topics

template <class Request, class Response>
struct Service {
  AnyTopic request;
  AnyTopic reply;
};

// Their types come with every installation of ROS 2.
namespace services {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define NAVFORGE_ROS_SERVICE(constant, name, package, Type)                                         \
  inline const Service<package##_srv_dds__##Type##_Request_, package##_srv_dds__##Type##_Response_> \
      constant = {{name, &package##_srv_dds__##Type##_Request__desc, Delivery::kRequest},           \
                  {name, &package##_srv_dds__##Type##_Response__desc, Delivery::kReply}};
// NOLINTEND(bugprone-macro-parentheses)
NAVFORGE_ROS_SERVICE(kReset, "vehicle/reset", std_srvs, Trigger)
NAVFORGE_ROS_SERVICE(kPlace, "vehicle/place", nav_msgs, SetMap)
NAVFORGE_ROS_SERVICE(kPause, "vehicle/pause", std_srvs, SetBool)
NAVFORGE_ROS_SERVICE(kStep, "vehicle/step", std_srvs, Trigger)
#undef NAVFORGE_ROS_SERVICE
}  // namespace services

/// Where messages go: the network, or a bag.
class Outlet {
 public:
  virtual ~Outlet() = default;
  /// Comes before the topic's first message.
  virtual void advertise(const AnyTopic& topic) = 0;
  void advertise_all(std::initializer_list<AnyTopic> written) {
    for (const AnyTopic& topic : written) advertise(topic);
  }
  template <class Message>
  void publish(const Topic<Message>& topic, const std::type_identity_t<Message>& message) {
    write(topic, &message);
  }

 private:
  virtual void write(const AnyTopic& topic, const void* message) = 0;
};

}  // namespace navforge::ros
