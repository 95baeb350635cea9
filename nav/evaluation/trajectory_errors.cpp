#include "navforge/nav/evaluation/trajectory_errors.hpp"

#include <Eigen/SVD>

#include "navforge/engine/core/geodesy/frames.hpp"
#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::evaluation {
namespace {

Eigen::Matrix3d ecef_R_level_at(const Eigen::Vector3d& ecef_m) {
  return ecef_R_enu(geodetic_from_ecef(ecef_m));
}

// Angles that the epoch lacks are taken from `otherwise_deg`.
Eigen::Matrix3d ecef_R_body_of(const Epoch& epoch, const Eigen::Vector3d& otherwise_deg) {
  const Eigen::Vector3d deg = epoch.attitude_deg.array().isFinite().select(epoch.attitude_deg, otherwise_deg);
  return ecef_R_level_at(epoch.position_ecef_m) * enu_R_body({deg[0], deg[1], deg[2]});
}

Eigen::Vector3d angles_deg(const Eigen::Matrix3d& level_R_body) {
  const Attitude attitude = attitude_of(level_R_body);
  return {attitude.roll_deg, attitude.pitch_deg, attitude.heading_deg};
}

}  // namespace

Eigen::Matrix3d ecef_R_body_of(const Epoch& epoch, const TruePoint& truth) {
  return ecef_R_body_of(epoch,
                        angles_deg(ecef_R_level_at(truth.position_ecef_m).transpose() * truth.ecef_R_body));
}

Alignment::Alignment(const Epoch& first, const TruePoint& truth)
    : from_ecef_m_(first.position_ecef_m), to_ecef_m_(truth.position_ecef_m) {
  if (!std::isnan(first.attitude_deg.z()))
    turn_ = truth.ecef_R_body * ecef_R_body_of(first, truth).transpose();
}

void AlignmentFit::add(const Epoch& epoch, const TruePoint& truth) {
  const Eigen::Vector3d estimated_m = epoch.position_ecef_m - first_.from_ecef_m_;
  const Eigen::Vector3d true_m = truth.position_ecef_m - first_.to_ecef_m_;
  ++count_;
  estimated_m_ += estimated_m;
  true_m_ += true_m;
  estimated_m2_ += estimated_m.squaredNorm();
  products_m2_ += true_m * estimated_m.transpose();
}

// A straight path leaves the turn about itself open, and a trace of the first pose's then settles it.
Alignment AlignmentFit::solved(bool with_scale) const {
  const Eigen::Matrix3d covariance_m2 = products_m2_ - true_m_ * estimated_m_.transpose() / count_;
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(
      covariance_m2 + (1e-7 * covariance_m2.norm() + 1e-12) * first_.turn_,
      Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Eigen::Vector3d signs(1, 1, (svd.matrixU() * svd.matrixV().transpose()).determinant());
  Alignment best = first_;
  best.from_ecef_m_ += estimated_m_ / count_;
  best.to_ecef_m_ += true_m_ / count_;
  best.turn_ = svd.matrixU() * signs.asDiagonal() * svd.matrixV().transpose();
  const double spread_m2 = estimated_m2_ - estimated_m_.squaredNorm() / count_;
  if (with_scale && spread_m2 > 1e-12)
    best.scale_ = (best.turn_.transpose() * covariance_m2).trace() / spread_m2;
  return best;
}

void Alignment::apply(Epoch& epoch) const {
  const Eigen::Vector3d position_ecef_m =
      to_ecef_m_ + scale_ * turn_ * (epoch.position_ecef_m - from_ecef_m_);
  const Eigen::Matrix3d level_R_old = ecef_R_level_at(position_ecef_m).transpose() * turn_;
  const Eigen::Vector3d turned_deg =
      angles_deg(level_R_old * ecef_R_body_of(epoch, Eigen::Vector3d(0, 0, 0)));
  epoch.attitude_deg = epoch.attitude_deg.array().isFinite().select(turned_deg, epoch.attitude_deg);
  epoch.velocity_enu_mps =
      scale_ * level_R_old * ecef_R_level_at(epoch.position_ecef_m) * epoch.velocity_enu_mps;
  epoch.position_ecef_m = position_ecef_m;
}

void TrajectoryErrors::add(const Epoch& epoch, const TruePoint& truth, Vertical vertical,
                           const Eigen::Matrix3d& ecef_R_map) {
  const Eigen::Matrix3d level_R_ecef = ecef_R_level_at(truth.position_ecef_m).transpose();
  const Eigen::Vector3d offset_ecef_m = epoch.position_ecef_m - truth.position_ecef_m;
  Eigen::Vector3d position_m = level_R_ecef * offset_ecef_m;
  if (vertical == Vertical::kNoMapUp) position_m = ecef_R_map.transpose() * offset_ecef_m;
  if (vertical != Vertical::kGiven) position_m.z() = NAN;
  const Eigen::Vector3d velocity_mps = epoch.velocity_enu_mps - level_R_ecef * truth.velocity_ecef_mps;
  Eigen::Vector3d attitude_deg = epoch.attitude_deg - angles_deg(level_R_ecef * truth.ecef_R_body);
  for (double& deg : attitude_deg) deg = std::remainder(deg, 360);
  Eigen::Matrix<double, kQuantityCount, 1> values;
  values << position_m, velocity_mps, attitude_deg, position_m.head<2>().norm(), position_m.norm(),
      velocity_mps.norm();

  last_s = seconds_from_ns(epoch.t_ns);
  last_horizontal_m = values[kHorizontal];
  if (count() == 0) first_s = last_s;
  for (size_t i = 0; i < kQuantityCount; ++i) {
    if (!std::isfinite(values[i])) continue;
    of[i].statistics.add(values[i]);
    of[i].trace.add(last_s, values[i]);
    // A sigma of 0 is how a noise-free source says that it has none.
    if (const double bound = i < kAxisCount ? 3 * epoch.sigma[i] : 0; bound > 0) {
      of[i].bound.add(last_s, bound);
      ++of[i].bounded;
      if (std::abs(values[i]) <= bound) ++of[i].inside;
    }
  }
}

}  // namespace navforge::evaluation
