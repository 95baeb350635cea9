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

}  // namespace

std::optional<Eigen::Vector2d> Camera::pixel_of(const Eigen::Vector3d& point_camera_m) const {
  if (point_camera_m.z() <= 0) return std::nullopt;
  const Eigen::Vector2d ideal = point_camera_m.head<2>() / point_camera_m.z();
  const double r2 = ideal.squaredNorm();
  const double flattest_r2 = k2 > 0 ? std::clamp(-0.3 * k1 / k2, 0.0, r2) : r2;
  if (radial_slope(*this, flattest_r2) <= 0) return std::nullopt;
  const Eigen::Vector2d seen = distorted(*this, ideal);
  const Eigen::Vector2d pixel(cx_px + fx_px * seen.x(), cy_px + fy_px * seen.y());
  const bool inside = pixel.minCoeff() >= -0.5 && pixel.x() < width_px - 0.5 && pixel.y() < height_px - 0.5;
  return inside ? std::optional(pixel) : std::nullopt;
}

Eigen::Vector3d Camera::ray_of(const Eigen::Vector2d& pixel) const {
  const Eigen::Vector2d seen((pixel.x() - cx_px) / fx_px, (pixel.y() - cy_px) / fy_px);
  Eigen::Vector2d ideal = seen;
  for (int round = 0; round < 30; ++round) {
    const Eigen::Vector2d error = seen - distorted(*this, ideal);
    if (error.squaredNorm() < 1e-18) break;
    ideal += error / std::max(0.3, radial_slope(*this, ideal.squaredNorm()));
  }
  return Eigen::Vector3d(ideal.x(), ideal.y(), 1).normalized();
}

}  // namespace navforge
