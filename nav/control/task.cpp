#include "navforge/nav/control/task.hpp"

#include "navforge/nav/planning/route.hpp"
#include "navforge/nav/planning/smoother.hpp"

namespace navforge::control {

// It looks only a little way ahead, so that it skips neither a lap nor a hairpin.
size_t Task::nearest_on_route(size_t from, const Pose2& pose) const {
  constexpr size_t kPointsAhead = 20;
  const auto apart_m2 = [&](size_t i) {
    return (route_[i].map_T_body.position_m() - pose.position_m()).squaredNorm();
  };
  for (size_t i = from + 1; i < std::min(route_.size(), from + kPointsAhead); ++i) {
    if (apart_m2(i) < apart_m2(from)) from = i;
  }
  return from;
}

void Task::note_progress(const planning::FreeSpace& space, const Pose2& map_T_body) {
  if (!points_m_.empty()) route_ = planning::path_along_route(space, points_m_, laps_, map_T_body);
  points_m_.clear();
  passed_ = nearest_on_route(passed_, map_T_body);
}

// A car that starts outside it may turn round there.
bool Task::keeps_to_corridor(const planning::Path& path, const Geometry& geometry, double corridor_m) const {
  size_t nearest = passed_;
  const auto apart_m = [&](const PathPoint& point) {
    nearest = nearest_on_route(nearest, point.map_T_body);
    return (route_[nearest].map_T_body.position_m() - point.map_T_body.position_m()).norm() -
           geometry.spacing_m;
  };
  const double start_m = apart_m(path[0]);
  const double most_m = start_m > corridor_m_ ? start_m + 2 * geometry.turn_radius_m : corridor_m;
  return std::ranges::all_of(path, [&](const PathPoint& point) { return apart_m(point) <= most_m; });
}

planning::Plan Task::plan(const planning::FreeSpace& space, std::span<const PathPoint> kept,
                          std::optional<double> aside_m) const {
  if (is_route_ && route_.empty()) return {};
  const Pose2& start = kept.back().map_T_body;
  const planning::PlanRequest request = {kept.size() > 1 ? kept.back().gear : 0, !aside_m};
  planning::Plan rest =
      is_route_ ? planning::join_route(space, start,
                                       std::span(route_).subspan(nearest_on_route(passed_, start)), request)
                : planning::search_path(space, start, goal_, request);
  if (!rest.found()) return rest;
  planning::Plan plan = {rest.status};
  planning::append(plan.path, kept);
  planning::append(plan.path, rest.path);
  planning::smooth(space, plan.path, kept.size() > 1 ? kept.size() / 2 + 2 : 0);
  if (is_route_ && aside_m && !keeps_to_corridor(plan.path, space.geometry(), *aside_m)) return {};
  return plan;
}

std::vector<double> Task::corridors_m(const Geometry& geometry) const {
  const double narrow_m = 1.5 + 4 * geometry.half_m.y();  // a walker's lane, with room to pass it
  return is_route_ && 1.3 * narrow_m < corridor_m_ ? std::vector{narrow_m, corridor_m_}
                                                   : std::vector{corridor_m_};
}

std::vector<Eigen::Vector2d> Task::fence(const Geometry& geometry, double ahead_m, double corridor_m) const {
  if (route_.empty()) return {};
  const double aside_m = corridor_m + geometry.half_m.y() + geometry.margin_m;
  const auto near = std::span(route_).subspan(
      passed_, planning::index_at(route_, route_[passed_].distance_m + ahead_m) + 1 - passed_);
  std::vector<Eigen::Vector2d> posts_m;
  for (const PathPoint& point : near) {
    for (const int side : {-1, 1}) {
      const Eigen::Vector2d post_m = point.map_T_body * Eigen::Vector2d(0, side * aside_m);
      const auto is_inside = [&](const PathPoint& other) {
        return (other.map_T_body.position_m() - post_m).norm() < 0.99 * aside_m;
      };
      if (std::ranges::none_of(near, is_inside)) posts_m.push_back(post_m);
    }
  }
  return posts_m;
}

}  // namespace navforge::control
