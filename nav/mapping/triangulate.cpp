#include "navforge/nav/mapping/triangulate.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <vector>

namespace navforge::mapping {
namespace {

struct Intersection {
  Eigen::Vector3d point_m;
  double sigma_m;
};

// Least squares of the angles, with the ranges of `near_m`.
Intersection intersect(std::span<const Ray> rays, const std::optional<Eigen::Vector3d>& near_m,
                       double noise_rad) {
  Eigen::Matrix3d information = 1e-9 * Eigen::Matrix3d::Identity();
  Eigen::Vector3d rhs = Eigen::Vector3d::Zero();
  for (const Ray& ray : rays) {
    const double sigma_m = noise_rad * (near_m ? std::max(1.0, (*near_m - ray.from_m).norm()) : 1);
    const Eigen::Matrix3d across =
        (Eigen::Matrix3d::Identity() - ray.along * ray.along.transpose()) / (sigma_m * sigma_m);
    information += across;
    rhs += across * (ray.from_m - rays[0].from_m);
  }
  const Eigen::Matrix3d covariance = information.inverse();
  return {rays[0].from_m + covariance * rhs, std::sqrt(covariance.trace())};
}

std::vector<Ray> inliers_of(std::span<const Ray> rays, const Eigen::Vector3d& point_m, double noise_rad,
                            const LandmarkOptions& options) {
  std::vector<Ray> result;
  for (const Ray& ray : rays) {
    const Eigen::Vector3d sight_m = point_m - ray.from_m;
    if ((sight_m - sight_m.norm() * ray.along).norm() <
        options.inlier_m + options.inlier_sigmas * noise_rad * sight_m.norm())
      result.push_back(ray);
  }
  return result;
}

}  // namespace

// RANSAC on pairs of rays, so that a wrong match among the rest does no harm.
std::optional<Eigen::Vector3d> triangulated(std::span<const Ray> rays, double noise_rad,
                                            const LandmarkOptions& options) {
  std::vector<Ray> best;
  const size_t trials = std::min(options.max_trials, rays.size());
  for (size_t trial = 0; trial < trials; ++trial) {
    const size_t first = trial * rays.size() / trials;
    const Ray pair[] = {rays[first], rays[(first + rays.size() / 2) % rays.size()]};
    std::vector<Ray> agreeing = inliers_of(rays, intersect(pair, {}, noise_rad).point_m, noise_rad, options);
    if (agreeing.size() > best.size()) best = std::move(agreeing);
  }
  if (best.size() < options.min_rays || 2 * best.size() <= rays.size()) return std::nullopt;
  const Intersection intersection = intersect(best, intersect(best, {}, noise_rad).point_m, noise_rad);
  return intersection.sigma_m < std::max(options.max_sigma_m,
                                         options.max_sigma_share *
                                             (intersection.point_m - best[best.size() / 2].from_m).norm())
             ? std::optional(intersection.point_m)
             : std::nullopt;
}

}  // namespace navforge::mapping
