#include "navforge/nav/mapping/slam.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::mapping {
namespace {

Pose2 step_between(const Stamp& from, const Stamp& to) { return from.odom_T_body.inverse() * to.odom_T_body; }

// The pose that agrees best with two measurements of it.
Pose2 fused(const Constraint& a, const Constraint& b) {
  return shifted(a.from_T_to, (a.information + b.information).inverse() * b.information *
                                  difference(b.from_T_to, a.from_T_to));
}

}  // namespace

void Slam::start(const Pose2& map_T_odom, bool is_known) {
  map_T_odom_ = map_T_odom;
  graph_.first_is_known = is_known;
}

bool Slam::wants(const Stamp& stamp) const {
  if (keyframes_.empty()) return true;
  const Stamp& last = keyframes_.back().stamp;
  return stamp.t_ns > last.t_ns && !are_close(last.odom_T_body, stamp.odom_T_body, options_.keyframe_spacing);
}

Constraint Slam::odometry_constraint(size_t to) const {
  const Stamp& before = keyframes_[to - 1].stamp;
  const Stamp& after = keyframes_[to].stamp;
  Constraint by_odometry =
      odometry_.constraint(step_between(before, after), seconds_from_ns(after.t_ns - before.t_ns));
  // A gyro's bias is the same at every step and would bend the map, so a scan match overrules it.
  if (keyframes_[to].is_matched) by_odometry.information(2, 2) /= options_.matched_yaw_variance_ratio;
  return by_odometry;
}

// Matches the newest keyframe with the last few.
ScanMatch Slam::match_to_submap(const Constraint& by_odometry) const {
  const size_t newest = keyframes_.size() - 1;
  const Surface& source = keyframes_[newest].surface;
  const SurfaceIndex target(
      submap(keyframes_, graph_, newest - 1, newest - std::min(newest, options_.submap_keyframes), newest));
  ScanMatch best = match_scan(target, source, by_odometry, options_.match_reach_m, options_.matcher);
  if (best.overlap > options_.good_overlap) return best;
  // The odometry may have slipped by more than ICP can make up.
  const PoseSearch::Query query = {by_odometry.from_T_to, options_.search_reach_m, options_.search_reach_rad,
                                   options_.min_search_score, 0};
  for (const PoseSearch::Match& place : search_poses(target.points(), source, query, options_.matcher)) {
    const ScanMatch other =
        match_scan(target, source, {place.map_T_points}, options_.searched_match_reach_m, options_.matcher);
    if (other.overlap > best.overlap + options_.min_overlap_gain) best = other;
  }
  return best;
}

void Slam::add(const Stamp& stamp, std::vector<Beam> beams) {
  Surface surface = surface_of(beams, options_.surface);
  keyframes_.push_back({stamp, std::move(beams), std::move(surface)});
  const size_t newest = keyframes_.size() - 1;
  if (newest == 0) {
    graph_.map_T_nodes.push_back(map_T_odom_ * stamp.odom_T_body);
    loops_.add(keyframes_, graph_);
    return;
  }

  const ScanMatch by_lidar = match_to_submap(odometry_constraint(newest));
  const bool is_matched = by_lidar.overlap > options_.min_overlap &&
                          by_lidar.overlap * static_cast<double>(keyframes_[newest].surface.size()) >
                              options_.min_overlapping_points;
  keyframes_[newest].is_matched = is_matched;
  Constraint by_odometry = odometry_constraint(newest);
  if (is_matched && by_lidar.overlap > options_.learning_overlap &&
      by_lidar.weakest > options_.learning_weakest_share) {
    const Stamp& before = keyframes_[newest - 1].stamp;
    odometry_.learn(step_between(before, stamp), seconds_from_ns(stamp.t_ns - before.t_ns),
                    by_lidar.constraint.from_T_to);
  }
  // After a skid the odometry is weakened, so that it decides only the directions that the lidar cannot.
  const Eigen::Vector3d slip = difference(fused(by_odometry, by_lidar.constraint), by_odometry.from_T_to);
  if (const double squared = slip.dot(by_odometry.information * slip);
      is_matched && squared > options_.skid_chi2) {
    by_odometry.information /= squared;
  } else {
    odometry_edges_.push_back(graph_.edges.size());
  }
  graph_.edges.push_back({newest - 1, newest, by_odometry});
  if (is_matched) graph_.edges.push_back({newest - 1, newest, by_lidar.constraint});
  const Pose2 step = is_matched ? fused(by_odometry, by_lidar.constraint) : by_odometry.from_T_to;
  graph_.map_T_nodes.push_back(graph_.map_T_nodes.back() * step);
  loops_.add(keyframes_, graph_);
  const bool closed = newest % 2 == 0 ? loops_.close(keyframes_, graph_) : false;
  if (closed) ++loop_count_;
}

void Slam::add(const Stamp& stamp) {
  keyframes_.push_back({stamp});
  const size_t newest = keyframes_.size() - 1;
  if (newest == 0) return graph_.map_T_nodes.push_back(map_T_odom_ * stamp.odom_T_body);
  graph_.edges.push_back({newest - 1, newest, odometry_constraint(newest)});
  graph_.map_T_nodes.push_back(graph_.map_T_nodes.back() * graph_.edges.back().constraint.from_T_to);
}

size_t Slam::keyframe_before(int64_t t_ns) const {
  const auto after =
      std::ranges::upper_bound(keyframes_, t_ns, {}, [](const Keyframe& one) { return one.stamp.t_ns; });
  return std::max<ptrdiff_t>(1, after - keyframes_.begin()) - 1;
}

void Slam::add(const Stamp& stamp, PoseGraph::PositionPrior prior) {
  prior.node = keyframe_before(stamp.t_ns);
  prior.point_m = step_between(keyframes_[prior.node].stamp, stamp) * prior.point_m;
  graph_.priors.push_back(prior);
  // Ever more seldom, so that the work stays in proportion to the drive.
  if (graph_.priors.size() > fitted_priors_ + fitted_priors_ / 8) fit_priors();
}

void Slam::fit_priors() {
  fitted_priors_ = graph_.priors.size();
  if (!graph_.first_is_known) graph_.align_with_priors();
  graph_.optimize(PoseGraph::Loss::kHuber);
}

// The neighbours' edges go in a copy, so that closing a later loop stays quick.
void Slam::refine() {
  for (const size_t index : odometry_edges_)
    graph_.edges[index].constraint = odometry_constraint(graph_.edges[index].to);
  fit_priors();
  if (std::ranges::all_of(keyframes_, [](const Keyframe& one) { return one.surface.empty(); })) return;
  for (int round = 0; round < options_.refinement_rounds; ++round) {
    neighbour_edges_ = neighbour_edges(keyframes_, graph_, options_);
    PoseGraph dense = dense_graph();
    dense.optimize(PoseGraph::Loss::kCauchy);
    graph_.map_T_nodes = std::move(dense.map_T_nodes);
  }
}

PoseGraph Slam::dense_graph() const {
  PoseGraph dense = graph_;
  dense.edges.insert(dense.edges.end(), neighbour_edges_.begin(), neighbour_edges_.end());
  return dense;
}

void Slam::refine_with(std::span<const LandmarkSighting> sightings, double noise_rad,
                       const LandmarkOptions& options) {
  PoseGraph dense = dense_graph();
  with_landmarks_ = solve_with_landmarks(dense, sightings, noise_rad, options);
  graph_.map_T_nodes = std::move(dense.map_T_nodes);
}

Lean Slam::lean_at(int64_t t_ns) const {
  const std::vector<Lean>& leans = with_landmarks_.leans;
  if (leans.empty()) return {};
  const size_t before = keyframe_before(t_ns);
  if (before + 1 >= leans.size()) return leans.back();
  const int64_t from_ns = keyframes_[before].stamp.t_ns;
  const double share =
      seconds_from_ns(t_ns - from_ns) / seconds_from_ns(keyframes_[before + 1].stamp.t_ns - from_ns);
  return leans[before].towards(leans[before + 1], std::max(share, 0.0));
}

Pose2 Slam::map_T_body(const Stamp& stamp) const {
  if (keyframes_.empty()) return map_T_odom_ * stamp.odom_T_body;
  const size_t before = keyframe_before(stamp.t_ns);
  const Pose2 onward = step_between(keyframes_[before].stamp, stamp);
  if (before + 1 == keyframes_.size() || stamp.t_ns < keyframes_[before].stamp.t_ns)
    return graph_.map_T_nodes[before] * onward;
  const Pose2 back = step_between(keyframes_[before + 1].stamp, stamp);
  const auto distance_m = [](const Pose2& step) {
    return step.position_m().norm() + std::abs(step.yaw_rad) + 1e-9;
  };
  return between(graph_.map_T_nodes[before] * onward, graph_.map_T_nodes[before + 1] * back,
                 distance_m(onward) / (distance_m(onward) + distance_m(back)));
}

}  // namespace navforge::mapping
