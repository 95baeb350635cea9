#pragma once

#include "navforge/engine/core/plane/camera.hpp"
#include "navforge/engine/ros/wire/fields.hpp"
#include "navforge/engine/sim/sensors/lidar/point_cloud.hpp"
#include "navforge/engine/sim/sensors/odometer/odometer_config.hpp"

namespace navforge::ros {

void publish_camera_info(Outlet& outlet, const Topic<msg::CameraInfo>& topic, const msg::Header& header,
                         const Camera& camera);
void publish_features(Outlet& outlet, const Topic<msg::PointCloud2>& topic, const msg::Header& header,
                      const CameraFrame& frame);
/// With the fields of a Velodyne's driver.
void publish_points(Outlet& outlet, const msg::Header& header, std::span<const sim::LidarPoint> points);

void publish_transform(Outlet& outlet, int64_t stamp_ns, const char* parent, const char* child,
                       const Pose2& parent_T_child);
/// On `odom` and `tf`. Its time is a stamp.
void publish_odometry(Outlet& outlet, const Odometry& odometry, const sim::OdometerConfig& odometer);

}  // namespace navforge::ros
