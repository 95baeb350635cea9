#include "navforge/engine/ros/wire/sensor_messages.hpp"

#include "navforge/engine/ros/wire/measurements.hpp"

namespace navforge::ros {

void publish_camera_info(Outlet& outlet, const Topic<msg::CameraInfo>& topic, const msg::Header& header,
                         const Camera& camera) {
  const std::vector<double> distortion = camera.is_fisheye
                                             ? std::vector{camera.k1, camera.k2, camera.k3, camera.k4}
                                             : std::vector{camera.k1, camera.k2, camera.p1, camera.p2, 0.0};
  msg::CameraInfo info = {
      .header = header,
      .height = static_cast<uint32_t>(camera.height_px),
      .width = static_cast<uint32_t>(camera.width_px),
      .distortion_model = borrowed(camera.is_fisheye ? "equidistant" : "plumb_bob"),
      .k = {camera.fx_px, 0, camera.cx_px, 0, camera.fy_px, camera.cy_px, 0, 0, 1},
      .r = {1, 0, 0, 0, 1, 0, 0, 0, 1},
      .p = {camera.fx_px, 0, camera.cx_px, 0, 0, camera.fy_px, camera.cy_px, 0, 0, 0, 1, 0}};
  lend(info.d, distortion);
  outlet.publish(topic, info);
}

void publish_features(Outlet& outlet, const Topic<msg::PointCloud2>& topic, const msg::Header& header,
                      const CameraFrame& frame) {
  std::vector<LabelledPoint> points;
  points.reserve(frame.features.size());
  for (const Feature& feature : frame.features) points.push_back({feature.id, {feature.u_px, feature.v_px}});
  publish_cloud(outlet, topic, header, {"u", "v"}, points);
}

void publish_points(Outlet& outlet, const msg::Header& header, std::span<const sim::LidarPoint> points) {
  using Point = sim::LidarPoint;
  constexpr uint8_t kUint16 = 4;
  constexpr uint8_t kFloat32 = 7;
  const sensor_msgs_msg_dds__PointField_ fields[] = {
      {borrowed("x"), offsetof(Point, x_m), kFloat32, 1},
      {borrowed("y"), offsetof(Point, y_m), kFloat32, 1},
      {borrowed("z"), offsetof(Point, z_m), kFloat32, 1},
      {borrowed("intensity"), offsetof(Point, intensity), kFloat32, 1},
      {borrowed("time"), offsetof(Point, time_s), kFloat32, 1},
      {borrowed("ring"), offsetof(Point, ring), kUint16, 1}};
  msg::PointCloud2 cloud = {.header = header,
                            .height = 1,
                            .width = static_cast<uint32_t>(points.size()),
                            .point_step = sizeof(Point),
                            .row_step = static_cast<uint32_t>(points.size_bytes()),
                            .is_dense = true};
  lend(cloud.fields, fields);
  lend(cloud.data, std::span(reinterpret_cast<const uint8_t*>(points.data()), points.size_bytes()));
  outlet.publish(topics::kPoints, cloud);
}

void publish_transform(Outlet& outlet, int64_t stamp_ns, const char* parent, const char* child,
                       const Pose2& parent_T_child) {
  const msg::Pose pose = pose_message(parent_T_child);
  const msg::Transform transforms[] = {{header_of(stamp_ns, parent),
                                        borrowed(child),
                                        {{pose.position.x, pose.position.y, 0}, pose.orientation}}};
  msg::TFMessage message{};
  lend(message.transforms, transforms);
  outlet.publish(topics::kTransforms, message);
}

// The speeds' variances follow from the wheels' noise, slip and size. The pose drifts without bound, so as
// ROS's wheel controllers do, it states the variance that one second adds.
void publish_odometry(Outlet& outlet, const Odometry& odometry, const sim::OdometerConfig& odometer) {
  constexpr double kLeastSigmaMps = 0.001;
  constexpr double kUnmeasured = 1e6;
  const double ratio =
      std::hypot(odometer.slip_sigma, odometer.radius_sigma, odometer.radius_error.abs().maxCoeff());
  const double wheel_m2ps2 =
      std::pow(std::hypot(kLeastSigmaMps, odometer.speed_noise_mps, ratio * odometry.forward_mps), 2) +
      std::pow(odometer.speed_resolution_mps, 2) / 12;
  const double steering_radps = odometer.steering_noise_deg / odometer.vehicle.steering_ratio * kRadPerDeg *
                                odometry.forward_mps / odometer.vehicle.wheelbase_m;
  const double variances[] = {
      wheel_m2ps2 / 2,
      wheel_m2ps2 / 2,
      kUnmeasured,
      kUnmeasured,
      kUnmeasured,
      2 * wheel_m2ps2 / std::pow(odometer.vehicle.track_m, 2) + steering_radps * steering_radps};
  msg::Odometry message = {
      header_of(odometry.t_ns, kOdomFrame),
      borrowed(kBodyFrame),
      {pose_message(odometry.odom_T_body)},
      {{{odometry.forward_mps, odometry.leftward_mps, 0}, {0, 0, odometry.yaw_rate_radps}}}};
  for (size_t axis = 0; axis < std::size(variances); ++axis)
    message.pose.covariance[7 * axis] = message.twist.covariance[7 * axis] = variances[axis];
  outlet.publish(topics::kOdometry, message);
  publish_transform(outlet, odometry.t_ns, kOdomFrame, kBodyFrame, odometry.odom_T_body);
}

}  // namespace navforge::ros
