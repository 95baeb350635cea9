#include "navforge/engine/gnss/truth/precise_products.hpp"

#include <Eigen/Geometry>

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge::gnss {
namespace {

constexpr double kRelativityS2pm2 = -2 / (kSpeedOfLightMps * kSpeedOfLightMps);

Eigen::Vector3d earth_rate_cross(const Eigen::Vector3d& vector) {
  return kEarthRateRadps * Eigen::Vector3d::UnitZ().cross(vector);
}

}  // namespace

double OrbitMotion::relativity_s() const { return kRelativityS2pm2 * ecef_m.dot(ecef_mps); }

double OrbitMotion::relativity_sps() const {
  return kRelativityS2pm2 * (ecef_mps.squaredNorm() + ecef_m.dot(ecef_mps2));
}

Eigen::Matrix3d OrbitMotion::ecef_R_orbit() const {
  const Eigen::Vector3d radial = ecef_m.normalized();
  const Eigen::Vector3d across = radial.cross(ecef_mps + earth_rate_cross(ecef_m)).normalized();
  return (Eigen::Matrix3d() << radial, across.cross(radial), across).finished();
}

PreciseOrbit::PreciseOrbit(std::vector<Tabulated<Eigen::Vector3d>> points_ecef_m)
    : points_m_(std::move(points_ecef_m)) {
  for (auto& [time, point_m] : points_m_) point_m = inertial_R_ecef(time) * point_m;
}

Eigen::Matrix3d PreciseOrbit::inertial_R_ecef(GpsTime time) const {
  return Eigen::AngleAxisd(kEarthRateRadps * seconds_from_ns(time - points_m_.front().time),
                           Eigen::Vector3d::UnitZ())
      .matrix();
}

// Newton's divided differences, and then Horner's rule with two derivatives.
OrbitMotion PreciseOrbit::at(GpsTime time) const {
  const size_t first =
      std::clamp(entry_before(points_m_, time) + 1, kPoints / 2, points_m_.size() - kPoints / 2) -
      kPoints / 2;
  std::array<double, kPoints> since_s{};
  std::array<Eigen::Vector3d, kPoints> terms;
  for (size_t i = 0; i < kPoints; ++i) {
    since_s[i] = seconds_from_ns(time - points_m_[first + i].time);
    terms[i] = points_m_[first + i].value;
  }
  for (size_t order = 1; order < kPoints; ++order) {
    for (size_t i = kPoints - 1; i >= order; --i)
      terms[i] = (terms[i] - terms[i - 1]) * (1 / (since_s[i - order] - since_s[i]));
  }
  Eigen::Vector3d position_m = terms.back();
  Eigen::Vector3d velocity_mps = Eigen::Vector3d::Zero();
  Eigen::Vector3d acceleration_mps2 = Eigen::Vector3d::Zero();
  for (size_t i = kPoints - 1; i-- > 0;) {
    acceleration_mps2 = acceleration_mps2 * since_s[i] + 2 * velocity_mps;
    velocity_mps = velocity_mps * since_s[i] + position_m;
    position_m = position_m * since_s[i] + terms[i];
  }

  const Eigen::Matrix3d ecef_R_inertial = inertial_R_ecef(time).transpose();
  const Eigen::Vector3d ecef_m = ecef_R_inertial * position_m;
  const Eigen::Vector3d ecef_mps = ecef_R_inertial * velocity_mps - earth_rate_cross(ecef_m);
  return {ecef_m, ecef_mps,
          ecef_R_inertial * acceleration_mps2 - earth_rate_cross(2 * ecef_mps + earth_rate_cross(ecef_m))};
}

}  // namespace navforge::gnss
