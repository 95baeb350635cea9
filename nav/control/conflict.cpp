#include "navforge/nav/control/conflict.hpp"

#include "navforge/nav/control/footprint.hpp"

namespace navforge::control {
namespace {

using Kind = Hazard::Kind;
using Way = Conflict::Way;

// A hazard that the footprint comes too near at a point of the path, whenever that is.
struct Touch {
  const PathPoint* point;
  const Hazard* hazard;
  Way way;
};

std::vector<Touch> touches_of(const ConflictOptions& options, std::span<const Hazard> hazards,
                              std::span<const PathPoint> ahead, const Geometry& geometry) {
  constexpr size_t kStretchPoints = 16;
  const Footprint now(ahead[0].map_T_body, geometry);
  std::vector<Touch> touches;
  std::vector<const Hazard*> near;
  for (size_t i = 0; i < ahead.size(); ++i) {
    const PathPoint& point = ahead[i];
    if (i % kStretchPoints == 0) {
      const double reach_m = ahead[std::min(i + kStretchPoints, ahead.size() - 1)].distance_m -
                             point.distance_m + 2 * geometry.half_m.norm() + geometry.margin_m;
      near.clear();
      for (const Hazard& hazard : hazards) {
        if (hazard.kind != Kind::kPadding &&
            (hazard.place_m - point.map_T_body.position_m()).squaredNorm() < reach_m * reach_m)
          near.push_back(&hazard);
      }
    }
    const Footprint footprint(point.map_T_body, geometry);
    const double least_m =
        std::clamp(options.gap_share * point.gap_m, geometry.margin_m / 8, geometry.margin_m);
    for (const Hazard* hazard : near) {
      const double gap_m = footprint.gap_m(hazard->place_m);
      // The car may draw away from what is already near.
      if (gap_m >= least_m ||
          (hazard->kind == Kind::kStill && gap_m >= options.near_gap_share * now.gap_m(hazard->place_m)))
        continue;
      const double cosine = point.gear * point.map_T_body.forward().dot(hazard->velocity_mps.normalized());
      touches.push_back({&point, hazard,
                         hazard->kind == Kind::kStill ? Way::kStill
                         : cosine > options.oncoming_cosine
                             ? (hazard->from_s == 0 ? Way::kLeading : Way::kOvertaken)
                         : cosine < -options.oncoming_cosine ? Way::kOncoming
                                                             : Way::kCrossing});
    }
  }
  return touches;
}

// Whether the car, which is there from `early_s` to `late_s`, may meet it. `margin_s` is kept from what
// crosses.
bool may_meet(const Touch& touch, double early_s, double late_s, double margin_s) {
  const Hazard& hazard = *touch.hazard;
  const bool is_lane = hazard.kind == Kind::kLane;
  const bool overlaps = late_s + margin_s >= hazard.from_s && early_s - margin_s <= hazard.to_s;
  switch (touch.way) {
    case Way::kStill:
      return true;
    case Way::kCrossing:
      return is_lane ? overlaps : margin_s > 0 && late_s >= hazard.from_s;
    case Way::kOncoming:
      // A car on its way out of the lane must not stop at the edge.
      return is_lane && overlaps && (margin_s > 0 || !hazard.is_edge);
    case Way::kLeading:
      return is_lane && early_s > 0;  // it may brake at any moment
    case Way::kOvertaken:
      // The car does not cut in before it, nor stop for one that comes from behind.
      return is_lane && !hazard.is_edge && margin_s > 0 && overlaps;
  }
  return false;
}

}  // namespace

Conflict first_conflict(const ConflictOptions& options, const ObstacleTracker& obstacles,
                        const PathTracker& tracker, const Motion& motion, const Geometry& geometry) {
  if (obstacles.hazards().empty()) return {};
  const size_t last = planning::index_at(tracker.path(), tracker.distance_m() + obstacles.range_m());
  const auto ahead = std::span(tracker.path())
                         .subspan(tracker.index(), std::max(last, tracker.index()) + 1 - tracker.index());
  const std::vector<Touch> touches = touches_of(options, obstacles.hazards(), ahead, geometry);
  const auto first_meeting = [&](double margin_s) {
    return std::ranges::find_if(touches, [&](const Touch& touch) {
      const double early_s = touch.point->t_s - ahead[0].t_s;
      return may_meet(touch, early_s, early_s + tracker.lost_time_s(motion, *touch.point), margin_s);
    });
  };
  // It stops before a lane that it would otherwise stand in, or a row of them.
  const auto entry_m = [&](std::vector<Touch>::const_iterator touch) {
    double distance_m = touch->point->distance_m;
    for (auto before = std::reverse_iterator(touch); before != touches.rend(); ++before) {
      if (before->point->distance_m < distance_m - geometry.turn_radius_m - geometry.spacing_m) break;
      if (before->way != Way::kStill) distance_m = before->point->distance_m;
    }
    return distance_m;
  };
  auto touch = first_meeting(options.time_margin_s);
  if (touch == touches.end()) return {};
  const double soonest_stop_m = tracker.distance_m() + tracker.stopping_m(motion, true);
  double distance_m = entry_m(touch);
  // If it is too late to stop short of a mover's lane, it is better to clear it.
  const bool is_late = distance_m <= soonest_stop_m;
  if (is_late) {
    touch = first_meeting(0);
    if (touch == touches.end()) return {};
    distance_m = touch->point->distance_m;
  }
  return {distance_m, touch->hazard->kind == Kind::kBeat ? Way::kStill : touch->way, is_late,
          touch->hazard->velocity_mps.norm()};
}

std::vector<Eigen::Vector2d> places_to_avoid(const ConflictOptions& options, const ObstacleTracker& obstacles,
                                             std::span<const PathPoint> kept, const Geometry& geometry,
                                             const MotionLimits& limits, bool with_padding) {
  std::vector<Footprint> footprints;
  for (const PathPoint& point : kept) footprints.emplace_back(point.map_T_body, geometry);
  const double kept_s = kept.back().t_s - kept.front().t_s;
  const double room_m = std::max(geometry.turn_radius_m, options.least_room_m);
  std::vector<Eigen::Vector2d> places_m;
  for (const Hazard& hazard : obstacles.hazards()) {
    if (hazard.kind == Kind::kRetreat || (hazard.kind == Kind::kPadding && !with_padding)) continue;
    double gap_m = INFINITY;
    for (const Footprint& footprint : footprints) gap_m = std::min(gap_m, footprint.gap_m(hazard.place_m));
    // A car in a mover's lane needs room to leave it, and may use what it will have passed in good time.
    const bool is_foreseen = hazard.from_s > 0 || hazard.kind == Kind::kPadding;
    const double passed_s =
        kept_s + options.time_margin_s + gap_m / (options.detour_speed_share * limits.forward_mps);
    if (is_foreseen ? gap_m > room_m && hazard.from_s < passed_s : gap_m > geometry.margin_m / 8)
      places_m.push_back(hazard.place_m);
  }
  return places_m;
}

}  // namespace navforge::control
