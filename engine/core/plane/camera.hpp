#pragma once

#include <optional>

#include "navforge/engine/core/geodesy/frames.hpp"

namespace navforge {

/// A pinhole with OpenCV's radial and tangential distortion. Its frame has x right, y down and z forward.
struct Camera {
  Mount mount;
  int width_px = 640;
  int height_px = 480;
  double fx_px = 400;
  double fy_px = 400;
  double cx_px = 319.5;
  double cy_px = 239.5;
  double k1 = 0;
  double k2 = 0;
  double p1 = 0;
  double p2 = 0;
  double noise_px = 0.5;
  /// OpenCV's fisheye, which Kalibr calls equidistant. It has k1 to k4, and neither p1 nor p2.
  bool is_fisheye = false;
  double k3 = 0;
  double k4 = 0;

  /// None behind the camera, outside the image, or where the distortion has folded back.
  std::optional<Eigen::Vector2d> pixel_of(const Eigen::Vector3d& point_camera_m) const;
  /// The unit vector, in the camera's frame, that lands on a pixel.
  Eigen::Vector3d ray_of(const Eigen::Vector2d& pixel) const;
};

}  // namespace navforge
