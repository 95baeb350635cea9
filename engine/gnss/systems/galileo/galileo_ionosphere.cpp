#include "navforge/engine/gnss/systems/galileo/galileo_ionosphere.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "navforge/engine/gnss/atmosphere/nequick.hpp"

namespace navforge::gnss::galileo {
namespace {

// To the satellites that a receiver would use, from the ground beneath it.
std::vector<LineOfSight> usable_lines(const Sky& sky, const Waypoint& at) {
  constexpr double kLowestDeg = 3;  // of the surrogate
  const Geodetic ground{at.place.lat_deg, at.place.lon_deg, 0};
  const Eigen::Vector3d ground_ecef_m = ecef_from_geodetic(ground);
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(ground).transpose();
  std::vector<LineOfSight> lines;
  for (const SatelliteId satellite : sky.satellites()) {
    if (satellite.system != System::kGalileo) continue;
    const Flight flight = sky.flight(satellite, at.time);
    if (!flight.broadcast.on_air.contains(at.time) || !is_healthy(flight.broadcast.ephemeris, '1')) continue;
    const LineOfSight line(ground, enu_R_ecef * (flight.state_at(at.time).ecef_m - ground_ecef_m));
    if (line.elevation_rad / kRadPerDeg >= std::max(sky.elevation_mask_deg(), kLowestDeg))
      lines.push_back(line);
  }
  return lines;
}

// Maps range errors to the east, north and up errors of a weighted least-squares fix. The squared height
// error counts three times, because it is what the choice of ionisation level can best correct.
Eigen::Matrix3Xd position_gain(const Eigen::Matrix4Xd& rows, const Eigen::VectorXd& weights) {
  const Eigen::Matrix4Xd weighted = rows * weights.asDiagonal();
  // The small diagonal keeps the matrix invertible when there are too few satellites for a fix.
  const Eigen::Matrix4d normal = weighted * rows.transpose() + 1e-3 * Eigen::Matrix4d::Identity();
  return Eigen::Vector3d(1, 1, std::sqrt(3.0)).asDiagonal() * (normal.inverse() * weighted).topRows<3>();
}

}  // namespace

double ionisation_level_sfu(const Sky& sky, GpsTime time) {
  const Waypoint at = sky.waypoint_at(time);
  const std::vector<LineOfSight> lines = usable_lines(sky, at);
  const Eigen::Index count = std::ssize(lines);
  std::vector<NequickSurrogate> models;
  Eigen::VectorXd simulated_m(count);
  Eigen::Matrix4Xd rows(4, count);
  for (Eigen::Index i = 0; i < count; ++i) {
    models.emplace_back(at.time, lines[i]);
    simulated_m[i] = sky.has_ionosphere() ? ionosphere_delay_m(sky.klobuchar(), at.time, lines[i]) : 0;
    rows.col(i) << -lines[i].direction_enu, 1;
  }
  // Three usual receivers: one that weighs all ranges alike, one with a mask, and one that weighs by
  // elevation.
  constexpr int kReceivers = 3;
  const Eigen::ArrayXd sines = -rows.row(2).transpose();
  Eigen::MatrixXd gain(3 * kReceivers, count);
  gain.topRows<3>() = position_gain(rows, Eigen::VectorXd::Ones(count));
  gain.middleRows<3>(3) = position_gain(rows, (sines > std::sin(10 * kRadPerDeg)).cast<double>().matrix());
  gain.bottomRows<3>() = position_gain(rows, sines.square().matrix());

  // The range errors are in the cost too, since a common one would vanish into the receiver's clock. The cost
  // can have several minima, so every candidate is tried.
  constexpr double kRangeWeight = 0.3;
  constexpr int kCandidates = 200;
  double best_sfu = kAi0.step;  // never 0, which tells a receiver to use its default
  double least_m2 = HUGE_VAL;
  Eigen::VectorXd left_m(count);
  for (int candidate = 1; count > 0 && candidate <= kCandidates; ++candidate) {
    const double root = static_cast<double>(candidate) / kCandidates;
    const double level_sfu = std::max(kAi0.rounded(NequickSurrogate::kMostSfu * root * root), kAi0.step);
    for (Eigen::Index i = 0; i < count; ++i) left_m[i] = simulated_m[i] - models[i].delay_m(level_sfu);
    const double cost_m2 =
        (gain * left_m).squaredNorm() / kReceivers + kRangeWeight * left_m.squaredNorm() / count;
    if (cost_m2 < least_m2) {
      least_m2 = cost_m2;
      best_sfu = level_sfu;
    }
  }
  return best_sfu;
}

}  // namespace navforge::gnss::galileo
