#pragma once

#include "navforge/engine/sim/car/arena.hpp"

namespace navforge::sim {

/// All that a sensor can see from about one place at one instant, with the ground and the street's detail.
class SceneView {
 public:
  /// A landmark is not hidden by the face that it lies on.
  static constexpr double kOnItsFaceM = 0.02;

  SceneView(const Arena& arena, int64_t t_ns, const Eigen::Vector3d& place_m, double reach_m)
      : arena_(&arena), snapshot_(arena, t_ns) {
    if (arena.scenery().ground_is_seen) ground_.emplace(*arena.scenery().terrain, place_m.head<2>(), reach_m);
  }

  /// Obstacles move on.
  void set_time(int64_t t_ns) { snapshot_ = Arena::Snapshot(*arena_, t_ns); }

  /// Infinite if the line meets nothing.
  double range_m(Line line) const {
    double nearest_m = ground_ ? ground_->range_m(line) : INFINITY;
    line.length_m = std::min(line.length_m, nearest_m);
    nearest_m = std::min(nearest_m, arena_->scenery().furniture.first_hit(line).range_m);
    line.length_m = std::min(line.length_m, nearest_m);
    return std::min(nearest_m, snapshot_.range_m(line, arena_->scenery().has_windows));
  }
  bool hides(const Eigen::Vector3d& eye_m, const Eigen::Vector3d& landmark_m) const {
    Line sight = Line::between(eye_m, landmark_m);
    sight.length_m -= kOnItsFaceM;
    return std::isfinite(range_m(sight));
  }

 private:
  const Arena* arena_;
  Arena::Snapshot snapshot_;
  std::optional<Terrain::Patch> ground_;
};

}  // namespace navforge::sim
