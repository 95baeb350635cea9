#include "navforge/nav/control/creep.hpp"

namespace navforge::control {

void Creep::add(std::span<const Cluster> clusters, const DeskewedScan& scan) {
  const int64_t t_ns = scan.t_ns();
  while (!places_m_.empty() && t_ns - places_m_.front().first > options_.creep_memory_ns)
    places_m_.pop_front();
  if (!scans_.empty() && t_ns - scans_.back().t_ns() < options_.creep_period_ns) return;
  while (!scans_.empty() && t_ns - scans_.front().t_ns() > options_.creep_window_ns) scans_.pop_front();
  if (!scans_.empty() && t_ns - scans_.front().t_ns() > options_.velocity_window_ns) {
    for (const Cluster& cluster : clusters) predict(cluster, t_ns);
  }
  scans_.push_back(scan);
}

// Each return is taken to have come from the nearest old one. Unlike a cluster's centre, that does not shift
// with the side from which it is seen.
void Creep::predict(const Cluster& cluster, int64_t t_ns) {
  if (cluster.moves_until_ns > t_ns && cluster.velocity_mps.norm() > options_.creep_mps) return;
  const DeskewedScan& old = scans_.front();
  std::vector<Eigen::Vector2d> front_m;
  std::ranges::copy_if(cluster.points_m, std::back_inserter(front_m),
                       [&](const Eigen::Vector2d& point_m) { return old.sees_through(point_m); });
  if (front_m.size() < 2) return;
  const std::vector<Eigen::Vector2d> before_m = old.returns_m();
  if (before_m.empty()) return;
  const double step_m = 0.8 * geometry_.half_m.y();
  for (const Eigen::Vector2d& point_m : front_m) {
    const Eigen::Vector2d from_m = std::ranges::min(
        before_m, {}, [&](const Eigen::Vector2d& other_m) { return (other_m - point_m).squaredNorm(); });
    const Eigen::Vector2d velocity_mps = (point_m - from_m) / seconds_from_ns(t_ns - old.t_ns());
    const double least_m =
        std::min(options_.tolerance_m((from_m - old.origin_m()).norm()), options_.sure_creep_m);
    if ((point_m - from_m).norm() < least_m || velocity_mps.norm() > options_.creep_mps) continue;
    const Eigen::Vector2d ahead_m = options_.creep_prediction_s * velocity_mps;
    const int steps = 1 + static_cast<int>(ahead_m.norm() / step_m);
    for (int step = 1; step <= steps; ++step) places_m_.emplace_back(t_ns, point_m + ahead_m * step / steps);
  }
}

void Creep::list_hazards(std::vector<Hazard>& hazards) const {
  for (const auto& [t_ns, place_m] : places_m_)
    hazards.push_back({.place_m = place_m, .kind = Hazard::Kind::kBeat});
}

}  // namespace navforge::control
