#include "navforge/nav/control/obstacle_tracker.hpp"

#include "navforge/nav/control/footprint.hpp"

namespace navforge::control {
namespace {

bool was_vacant(const Cluster& cluster, const DeskewedScan& other) {
  const auto count = std::ranges::count_if(
      cluster.points_m, [&](const Eigen::Vector2d& point_m) { return other.sees_through(point_m); });
  return count >= 2 && 4 * count >= std::ssize(cluster.points_m);
}

const Cluster* nearest_cluster(const std::vector<Cluster>& clusters, const Eigen::Vector2d& point_m,
                               double within_m) {
  const Cluster* nearest = nullptr;
  for (const Cluster& cluster : clusters) {
    const double apart_m = (cluster.centre_m - point_m).norm();
    if (apart_m >= within_m) continue;
    within_m = apart_m;
    nearest = &cluster;
  }
  return nearest;
}

}  // namespace

ObstacleTracker::Cell ObstacleTracker::cell_of(const Eigen::Vector2d& point_m) const {
  const Eigen::Vector2d place = point_m / space_.geometry().margin_m;
  return {std::llround(place.x()), std::llround(place.y())};
}

// Estimates a cluster's velocity. Its centre also shifts as more of it comes into view, so it counts as
// moving only if it entered space that was seen free, or left space that is now seen free.
void ObstacleTracker::track(Cluster& cluster, const DeskewedScan& scan) const {
  const Geometry& geometry = space_.geometry();
  const double fastest_mps =
      options_.max_speed_mps + options_.max_speed_half_lengths_per_s * geometry.half_m.x();
  const Cluster* then = &cluster;
  const View* view = nullptr;
  int64_t then_ns = scan.t_ns();
  for (auto older = views_.rbegin(); older != views_.rend(); ++older) {
    const Cluster* found =
        nearest_cluster(older->clusters, then->centre_m,
                        geometry.comfort_m + fastest_mps * seconds_from_ns(then_ns - older->scan.t_ns()));
    if (found == nullptr) break;
    if (view == nullptr) {
      cluster.moves_until_ns = found->moves_until_ns;
      cluster.velocity_mps = found->velocity_mps;
    }
    then = found;
    view = &*older;
    then_ns = older->scan.t_ns();
  }
  if (view == nullptr || scan.t_ns() - then_ns < options_.velocity_window_ns / 2) return;
  const Eigen::Vector2d velocity_mps =
      (cluster.centre_m - then->centre_m) / seconds_from_ns(scan.t_ns() - then_ns);
  if (velocity_mps.norm() < options_.min_speed_mps ||
      !(was_vacant(cluster, view->scan) || was_vacant(*then, scan)))
    return;
  const double share = cluster.moves_until_ns > scan.t_ns()
                           ? std::min(1.0, options_.velocity_filter_per_s *
                                               seconds_from_ns(scan.t_ns() - views_.back().scan.t_ns()))
                           : 1;
  cluster.velocity_mps += share * (velocity_mps - cluster.velocity_mps);
  cluster.moves_until_ns = scan.t_ns() + options_.velocity_window_ns;
}

void ObstacleTracker::add(DeskewedScan scan, const Eigen::Vector2d& car_m) {
  const int64_t t_ns = scan.t_ns();
  std::erase_if(static_points_, [&](const auto& entry) {
    const double apart_m = (entry.second - car_m).norm();
    return apart_m < range_m_ ? scan.sees_through(entry.second) : apart_m > options_.memory_ranges * range_m_;
  });
  std::vector<Cluster> clusters = scan.unmapped_clusters(space_, range_m_);
  for (Cluster& cluster : clusters) {
    track(cluster, scan);
    for (const Eigen::Vector2d& point_m : cluster.points_m) {
      if (cluster.moves_until_ns > t_ns) {
        static_points_.erase(cell_of(point_m));
      } else {
        static_points_[cell_of(point_m)] = point_m;
      }
    }
  }
  movers_.add(clusters, scan);
  creep_.add(clusters, scan);
  while (views_.size() > 1 &&
         t_ns - views_[1].scan.t_ns() + (t_ns - views_.back().scan.t_ns()) > options_.velocity_window_ns)
    views_.erase(views_.begin());
  views_.push_back({std::move(scan), std::move(clusters)});
  list_hazards();
}

void ObstacleTracker::doubt_unseen(const DeskewedScan& scan, const Pose2& map_T_body,
                                   const planning::FreeSpace& known) {
  const Geometry& geometry = space_.geometry();
  const double step_m = geometry.half_m.y();
  const int reach =
      static_cast<int>(std::min(60.0, (3 * geometry.turn_radius_m + geometry.half_m.x()) / step_m));
  const double behind_m = geometry.centre_m - geometry.half_m.x() - 1.5 * geometry.margin_m;
  for (int back = 0; back <= reach; ++back) {
    for (int aside = -reach; aside <= reach; ++aside) {
      const Eigen::Vector2d point_m = map_T_body * Eigen::Vector2d(behind_m - back * step_m, aside * step_m);
      if (!scan.faces(point_m) && (known.is_open_ground() || known.wall_distance_m(point_m) <= 0))
        static_points_[cell_of(point_m)] = point_m;
    }
  }
}

void ObstacleTracker::doubt(std::span<const Eigen::Vector2d> places_m) {
  for (const Eigen::Vector2d& place_m : places_m) static_points_[cell_of(place_m)] = place_m;
  list_hazards();
}

void ObstacleTracker::forget() {
  static_points_.clear();
  views_.clear();
  movers_.forget();
  creep_.forget();
  hazards_.clear();
}

double ObstacleTracker::still_gap_m(const Pose2& map_T_body) const {
  const Footprint footprint(map_T_body, space_.geometry());
  double gap_m = INFINITY;
  for (const Hazard& hazard : hazards_) {
    if (hazard.kind == Hazard::Kind::kStill) gap_m = std::min(gap_m, footprint.gap_m(hazard.place_m));
  }
  return gap_m;
}

void ObstacleTracker::list_hazards() {
  hazards_.clear();
  for (const auto& [cell, place_m] : static_points_) hazards_.push_back({place_m});
  movers_.list_hazards(hazards_);
  creep_.list_hazards(hazards_);
}

}  // namespace navforge::control
