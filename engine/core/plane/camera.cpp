#include "navforge/engine/core/plane/camera.hpp"

#include <algorithm>

namespace navforge {
namespace {

Eigen::Vector2d distorted(const Camera& c, const Eigen::Vector2d& ideal) {
  const double r2 = ideal.squaredNorm();
  const double x = ideal.x();
  const double y = ideal.y();
  return ideal * (1 + r2 * (c.k1 + r2 * c.k2)) + Eigen::Vector2d(2 * c.p1 * x * y + c.p2 * (r2 + 2 * x * x),
                                                                 c.p1 * (r2 + 2 * y * y) + 2 * c.p2 * x * y);
}

// The derivative of the distorted radius by the ideal radius, whose square is r2.
double radial_slope(const Camera& c, double r2) { return 1 + r2 * (3 * c.k1 + 5 * r2 * c.k2); }

// A fisheye's distorted radius at an angle from its axis, and the derivative of that.
std::pair<double, double> fisheye_radius(const Camera& c, double angle_rad) {
  const double a2 = angle_rad * angle_rad;
  return {angle_rad * (1 + a2 * (c.k1 + a2 * (c.k2 + a2 * (c.k3 + a2 * c.k4)))),
          1 + a2 * (3 * c.k1 + a2 * (5 * c.k2 + a2 * (7 * c.k3 + a2 * 9 * c.k4)))};
}

std::optional<Eigen::Vector2d> through_lens(const Camera& c, const Eigen::Vector3d& point_m) {
  if (c.is_fisheye) {
    const double angle_rad = std::atan2(point_m.head<2>().norm(), point_m.z());
    for (int eighth = 1; eighth <= 8; ++eighth) {
      if (fisheye_radius(c, angle_rad * eighth / 8).second <= 0) return std::nullopt;
    }
    return point_m.head<2>().normalized() * fisheye_radius(c, angle_rad).first;
  }
  if (point_m.z() <= 0) return std::nullopt;
  const Eigen::Vector2d ideal = point_m.head<2>() / point_m.z();
  const double r2 = ideal.squaredNorm();
  const double flattest_r2 = c.k2 > 0 ? std::clamp(-0.3 * c.k1 / c.k2, 0.0, r2) : r2;
  if (radial_slope(c, flattest_r2) <= 0) return std::nullopt;
  return distorted(c, ideal);
}

}  // namespace

std::optional<Eigen::Vector2d> Camera::pixel_of(const Eigen::Vector3d& point_camera_m) const {
  const std::optional<Eigen::Vector2d> seen = through_lens(*this, point_camera_m);
  if (!seen) return std::nullopt;
  const Eigen::Vector2d pixel(cx_px + fx_px * seen->x(), cy_px + fy_px * seen->y());
  const bool inside = pixel.minCoeff() >= -0.5 && pixel.x() < width_px - 0.5 && pixel.y() < height_px - 0.5;
  return inside ? std::optional(pixel) : std::nullopt;
}

Eigen::Vector3d Camera::ray_of(const Eigen::Vector2d& pixel) const {
  const Eigen::Vector2d seen((pixel.x() - cx_px) / fx_px, (pixel.y() - cy_px) / fy_px);
  if (is_fisheye) {
    double angle_rad = seen.norm();
    for (int round = 0; round < 30; ++round) {
      const auto [radius, slope] = fisheye_radius(*this, angle_rad);
      angle_rad = std::clamp(angle_rad + (seen.norm() - radius) / std::max(0.3, slope), 0.0, 3.0);
    }
    const Eigen::Vector2d across = seen.normalized() * std::sin(angle_rad);
    return {across.x(), across.y(), std::cos(angle_rad)};
  }
  Eigen::Vector2d ideal = seen;
  for (int round = 0; round < 30; ++round) {
    const Eigen::Vector2d error = seen - distorted(*this, ideal);
    if (error.squaredNorm() < 1e-18) break;
    ideal += error / std::max(0.3, radial_slope(*this, ideal.squaredNorm()));
  }
  return Eigen::Vector3d(ideal.x(), ideal.y(), 1).normalized();
}

}  // namespace navforge
