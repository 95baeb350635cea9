#pragma once

#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/core/plane/vehicle.hpp"
#include "navforge/engine/ros/wire/fields.hpp"
#include "navforge/nav/fusion/measurements.hpp"
#include "navforge/nav/odometry/dead_reckoning.hpp"

// Sensors' messages as the stack takes them, with their stamps as times. Each is none if it cannot be used.
namespace navforge::ros {

inline constexpr const char* kWheelJoints[] = {"front_left_wheel", "front_right_wheel", "rear_left_wheel",
                                               "rear_right_wheel"};
inline constexpr const char* kPivotJoints[] = {"front_left_steering", "front_right_steering"};
inline constexpr const char* kSteeringJoint = "steering_wheel";

std::optional<fusion::ImuSample> imu_sample_of(const msg::Imu& imu);
/// With no covariance given, the fix is taken as good to 3 m.
std::optional<fusion::PositionFix> fix_of(const msg::NavSatFix& fix);
/// Adds the velocity to the fix of the same stamp.
void add_velocity(fusion::PositionFix& fix, const msg::TwistWithCovarianceStamped& velocity);
/// Ranges are read as in REP 117.
std::optional<Scan> scan_of(const msg::LaserScan& scan, const Pose2& body_T_lidar);
std::optional<CameraFrame> camera_frame_of(const msg::PointCloud2& cloud);
std::optional<Odometry> odometry_of(const msg::Odometry& odometry);

struct Joints {
  odometry::WheelReading reading;
  std::optional<double> rolled_m;  // by the rear wheels, in all
};
std::optional<Joints> joints_of(const msg::JointState& joints, const Vehicle& vehicle);

/// A cloud whose points are an INT32 `id` and some FLOAT32 fields.
struct LabelledPoint {
  int32_t id = 0;
  std::array<float, 3> values{};
};
void publish_cloud(Outlet& outlet, const Topic<msg::PointCloud2>& topic, const msg::Header& header,
                   std::initializer_list<const char*> names, std::span<const LabelledPoint> points);
/// Leaves out the points that are not finite.
std::optional<std::vector<LabelledPoint>> points_of(const msg::PointCloud2& cloud,
                                                    std::initializer_list<const char*> names);

}  // namespace navforge::ros
