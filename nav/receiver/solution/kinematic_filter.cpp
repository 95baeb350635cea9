#include "navforge/nav/receiver/solution/kinematic_filter.hpp"

#include <utility>

#include "navforge/nav/fusion/aiding/range_geometry.hpp"

namespace navforge::receiver {

KinematicFilter::KinematicFilter(int64_t t_ns, const Fix& fix) : estimate_{t_ns} {
  estimate_.state << fix.position_ecef_m, fix.clock_m, ecef_R_enu(fix.place) * fix.velocity_enu_mps,
      fix.clock_mps;
  estimate_.covariance.diagonal() << Eigen::Vector4d::Constant(fix.position_covariance_enu_m2.trace()),
      Eigen::Vector4d::Constant(fix.velocity_covariance_enu_m2ps2.trace());
}

void KinematicFilter::propagate(int64_t t_ns) {
  const Eigen::Vector3d walk_enu_mps_sqrts(2, 2, 0.5);
  const fusion::GnssModel clock;
  const double dt_s = seconds_from_ns(t_ns - std::exchange(estimate_.t_ns, t_ns));
  const Eigen::Matrix3d walk =
      ecef_R_enu(geodetic_from_ecef(estimate_.state.head<3>())) * walk_enu_mps_sqrts.asDiagonal();
  Eigen::Matrix4d density = Eigen::Matrix4d::Zero();
  density.topLeftCorner<3, 3>() = walk * walk.transpose();
  density(3, 3) = std::pow(clock.drift_walk_mps_sqrts, 2);
  Eigen::Matrix<double, 8, 8> noise;
  noise << density * dt_s * dt_s / 3, density * dt_s / 2, density * dt_s / 2, density;
  noise(3, 3) += std::pow(clock.clock_walk_m_sqrts, 2);
  Eigen::Matrix<double, 8, 8> transition = Eigen::Matrix<double, 8, 8>::Identity();
  transition.topRightCorner<4, 4>().diagonal().setConstant(dt_s);
  estimate_.state = transition.lazyProduct(estimate_.state).eval();
  estimate_.covariance =
      transition.lazyProduct(estimate_.covariance).eval().lazyProduct(transition.transpose()) +
      noise * std::abs(dt_s);
}

std::vector<Eigen::Array2d> KinematicFilter::update(const fusion::RangeEpoch& epoch) {
  constexpr double kGateSigmas = 5;
  using Vector = Eigen::Matrix<double, 8, 1>;
  propagate(epoch.t_ns);
  const Vector prior = estimate_.state;
  const std::vector<fusion::PredictedRange> predicted =
      fusion::predict_ranges({.troposphere = false}, epoch, prior.head<3>(), prior.segment<3>(4));
  for (size_t i = 0; i < predicted.size(); ++i) {
    const auto apply = [&](int first, double residual, double sigma) {
      Vector row = Vector::Unit(first + 3);
      row.segment<3>(first) = -predicted[i].direction_ecef;
      const double innovation = residual - prior[first + 3] - row.dot(estimate_.state - prior);
      const Vector spread = estimate_.covariance.lazyProduct(row);
      const double variance = row.dot(spread) + sigma * sigma;
      if (innovation * innovation > kGateSigmas * kGateSigmas * variance) return;
      estimate_.state += spread * (innovation / variance);
      estimate_.covariance -= spread.lazyProduct(spread.transpose()) / variance;
    };
    const fusion::SatelliteRange& range = epoch.ranges[i];
    apply(0, range.pseudorange_m - predicted[i].range_m, range.pseudorange_sigma_m);
    if (range.rate_mps) apply(4, *range.rate_mps - predicted[i].rate_mps, range.rate_sigma_mps);
  }
  std::vector<Eigen::Array2d> left(predicted.size());
  const Vector step = estimate_.state - prior;
  for (size_t i = 0; i < predicted.size(); ++i) {
    const fusion::SatelliteRange& range = epoch.ranges[i];
    const auto& [direction, range_m, rate_mps] = predicted[i];
    left[i] << (range.pseudorange_m - range_m + direction.dot(step.head<3>()) - estimate_.state[3]) /
                   range.pseudorange_sigma_m,
        (range.rate_mps.value_or(0) - rate_mps + direction.dot(step.segment<3>(4)) - estimate_.state[7]) /
            range.rate_sigma_mps;
  }
  return left;
}

}  // namespace navforge::receiver
