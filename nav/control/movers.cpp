#include "navforge/nav/control/movers.hpp"

namespace navforge::control {

void Movers::add(std::span<const Cluster> clusters, const DeskewedScan& scan) {
  const int64_t t_ns = scan.t_ns();
  for (Mover& mover : all_) {
    if (!mover.paces()) mover.centre_m += mover.velocity_mps * seconds_from_ns(t_ns - t_ns_);
  }
  t_ns_ = t_ns;
  for (const Cluster& cluster : clusters) {
    if (cluster.moves_until_ns <= t_ns || cluster.velocity_mps.isZero()) continue;
    Mover* nearest = nullptr;
    double least_m = INFINITY;
    for (Mover& mover : all_) {
      const double apart_m = (mover.centre_m - cluster.centre_m).norm();
      const double gate_m = options_.mover_gate_m +
                            2 * mover.velocity_mps.norm() * (0.1 + seconds_from_ns(t_ns - mover.seen_ns));
      if (mover.seen_ns == t_ns || apart_m > std::min(gate_m, least_m)) continue;
      nearest = &mover;
      least_m = apart_m;
    }
    follow(nearest != nullptr ? *nearest : all_.emplace_back(), cluster);
  }
  std::erase_if(all_, [&](const Mover& mover) {
    return t_ns - mover.seen_ns > (mover.paces()                ? options_.beat_memory_ns
                                   : scan.faces(mover.centre_m) ? options_.mover_memory_ns
                                                                : options_.unseen_memory_ns);
  });
}

// Its way is taken from its trail, which is steadier than its velocity.
void Movers::follow(Mover& mover, const Cluster& cluster) const {
  mover.centre_m = cluster.centre_m;
  mover.velocity_mps = cluster.velocity_mps;
  mover.pace_mps = std::max(mover.pace_mps, std::min(cluster.velocity_mps.norm(), options_.walking_mps));
  mover.seen_ns = t_ns_;
  mover.outline_m.clear();
  for (const Eigen::Vector2d& point_m : cluster.points_m)
    mover.outline_m.emplace_back(point_m - cluster.centre_m);
  std::vector<Eigen::Vector2d>& trail_m = mover.trail_m;
  if (!trail_m.empty() && (trail_m.back() - mover.centre_m).norm() < options_.trail_step_m) return;
  if (trail_m.size() == options_.trail_points) trail_m.erase(trail_m.begin());
  trail_m.push_back(mover.centre_m);
  if (trail_m.size() < 3) return;
  const Eigen::Vector2d gone_m = trail_m.back() - trail_m.end()[-3];
  if (gone_m.norm() < 1.5 * options_.trail_step_m || gone_m.dot(mover.velocity_mps) <= 0) return;
  const bool walks = mover.velocity_mps.norm() < options_.walking_mps;
  if (mover.way && mover.way->dot(gone_m.normalized()) < -0.7) ++mover.turns;
  if (!walks) mover.turns = 0;
  mover.way = gone_m.normalized();
}

void Movers::list_hazards(std::vector<Hazard>& hazards) const {
  for (const Mover& mover : all_) {
    if (mover.paces()) add_beat(mover, hazards);
    if (!mover.paces() || t_ns_ - mover.seen_ns <= options_.mover_memory_ns) add_lane(mover, hazards);
  }
}

void Movers::add_beat(const Mover& mover, std::vector<Hazard>& hazards) const {
  const double radius_m = options_.least_half_size_m + options_.trail_step_m / 2;
  // A walker who is turning does not seem to move, so the trail falls short at both ends.
  std::vector<Eigen::Vector2d> places_m = mover.trail_m;
  const Eigen::Vector2d way = mover.way.value_or(Eigen::Vector2d::Zero());
  const auto [last_m, first_m] = std::ranges::minmax(
      mover.trail_m, {}, [&](const Eigen::Vector2d& place_m) { return way.dot(place_m); });
  const Eigen::Vector2d more_m = way * mover.pace_mps * seconds_from_ns(options_.velocity_window_ns);
  places_m.insert(places_m.end(), {last_m - more_m, first_m + more_m});
  for (const Eigen::Vector2d& place_m : places_m) {
    for (int i = 0; i < 8; ++i)
      hazards.push_back({.place_m = place_m + radius_m * Pose2{0, 0, i * std::numbers::pi / 4}.forward(),
                         .kind = Hazard::Kind::kBeat});
  }
}

// A box along the velocity, widened for the side that the lidar cannot see, sweeps out a lane.
void Movers::add_lane(const Mover& mover, std::vector<Hazard>& hazards) const {
  const double speed_mps = mover.velocity_mps.norm();
  const bool walks = speed_mps < options_.walking_mps;
  // On a steady course, a walker's trail gives the direction better than its velocity does.
  Eigen::Vector2d forward = mover.velocity_mps / speed_mps;
  if (walks && mover.trail_m.size() >= options_.course_points) {
    const Eigen::Vector2d course =
        (mover.centre_m - mover.trail_m[mover.trail_m.size() - options_.course_points]).normalized();
    if (course.dot(forward) > options_.course_cosine) forward = course;
  }
  const Eigen::Matrix2d axes{{forward.x(), -forward.y()}, {forward.y(), forward.x()}};
  planning::Bounds seen;
  for (const Eigen::Vector2d& point_m : mover.outline_m) seen.include(axes.transpose() * point_m, 0);
  planning::Bounds box;
  box.include({0, 0}, walks ? options_.least_half_size_m : options_.least_fast_half_size_m);
  for (const Eigen::Vector2d& corner_m : {seen.low_m, seen.high_m})
    box.include(corner_m, geometry_.comfort_m / 2);

  const double step_m = 0.8 * geometry_.half_m.y();
  // After two turns, both ends of its beat are known.
  double lane_m = mover.turns < 2 ? options_.prediction_s * speed_mps : 0;
  for (size_t i = 0; mover.turns >= 2 && i < mover.trail_m.size(); ++i)
    lane_m = std::max(lane_m, forward.dot(mover.trail_m[i] - mover.centre_m));
  const double retreat_m = walks && !mover.paces() ? options_.retreat_s * speed_mps : 0;
  const int lines = static_cast<int>(std::ceil((box.high_m.y() - box.low_m.y()) / step_m));
  const int steps = static_cast<int>((retreat_m + box.high_m.x() - box.low_m.x() + lane_m) / step_m) + 1;
  for (int along = 0; along <= steps; ++along) {
    const double x_m = box.low_m.x() - retreat_m + along * step_m;
    for (int across = -2; across <= lines + 2; ++across) {
      const double y_m = std::lerp(box.low_m.y(), box.high_m.y(), across / static_cast<double>(lines));
      const Eigen::Vector2d place_m = mover.centre_m + axes * Eigen::Vector2d(x_m, y_m);
      const bool is_edge = y_m < seen.low_m.y() - step_m / 2 || y_m > seen.high_m.y() + step_m / 2;
      const bool is_beside = across < 0 || across > lines;
      if (x_m >= box.low_m.x()) {
        hazards.push_back({place_m, std::max(0.0, x_m - box.high_m.x()) / speed_mps,
                           (x_m - box.low_m.x()) / speed_mps, mover.velocity_mps,
                           is_beside ? Hazard::Kind::kPadding : Hazard::Kind::kLane, is_edge});
      } else if (!is_beside) {
        hazards.push_back({place_m, (box.low_m.x() - x_m) / speed_mps, INFINITY, mover.velocity_mps,
                           Hazard::Kind::kRetreat});
      }
    }
  }
}

}  // namespace navforge::control
