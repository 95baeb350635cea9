#pragma once

#include "navforge/nav/control/options.hpp"
#include "navforge/nav/planning/planner.hpp"

namespace navforge::control {

/// Where to go: to a goal, or along a route.
class Task {
 public:
  explicit Task(const Pose2& map_T_goal = {}) : goal_(map_T_goal) {}
  Task(std::span<const Eigen::Vector2d> points_m, int laps, double corridor_m)
      : is_route_(true), points_m_(points_m.begin(), points_m.end()), laps_(laps), corridor_m_(corridor_m) {}

  /// Call at each step, while `space` holds only the map.
  void note_progress(const planning::FreeSpace& space, const Pose2& map_T_body);
  /// A smooth path for the rest of the task. It begins with `kept`, which is at least the car's pose.
  /// A detour keeps within `aside_m` of a route. Without that the search is thorough.
  planning::Plan plan(const planning::FreeSpace& space, std::span<const PathPoint> kept,
                      std::optional<double> aside_m) const;
  /// How far a detour may leave the route, in the order to try. A search with room to spare would swing wide.
  std::vector<double> corridors_m(const Geometry& geometry) const;
  /// Points along a corridor's edges, which keep a plan inside it. A goal has none.
  std::vector<Eigen::Vector2d> fence(const Geometry& geometry, double ahead_m, double corridor_m) const;

 private:
  size_t nearest_on_route(size_t from, const Pose2& pose) const;
  bool keeps_to_corridor(const planning::Path& path, const Geometry& geometry, double corridor_m) const;

  Pose2 goal_;
  bool is_route_ = false;
  std::vector<Eigen::Vector2d> points_m_;  // until the line is made from them
  int laps_ = 0;
  double corridor_m_ = 0;
  planning::Path route_;
  size_t passed_ = 0;
};

}  // namespace navforge::control
