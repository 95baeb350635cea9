#pragma once

#include "navforge/nav/planning/free_space.hpp"

namespace navforge::planning {

/// What a metre costs with the footprint's centre this far from an obstacle: 1 in the open.
double proximity_cost(const FreeSpace& space, double distance_m);

/// The cost of the way to a target for a disc as wide as the vehicle and its margin, by Dijkstra's algorithm,
/// which runs only as far as the queries need. It is optimistic, so an infinite cost proves that there is no
/// path.
class DistanceHeuristic {
 public:
  DistanceHeuristic(const CollisionChecker& checker, const Eigen::Vector2d& source_m,
                    const Eigen::Vector2d& target_m);

  /// Infinite where there is no way.
  double cost_m(const Eigen::Vector2d& map_m);

 private:
  float proximity_cost_at(int x, int y) const;
  size_t bucket_of(float cost_m) const { return static_cast<size_t>(cost_m / costs_m_.resolution_m); }
  void open(int index, float cost_m);
  void settle(int index);

  const CollisionChecker& checker_;
  Grid<float> costs_m_;
  std::vector<float> proximity_costs_;  // zero until it is needed
  // Dial's queue. A bucket is as wide as the cheapest step, so its cells cannot improve on one another.
  std::vector<std::vector<int>> buckets_;  // a ring, longer than the dearest step
  size_t settled_buckets_ = 0;
  size_t open_count_ = 0;
};

}  // namespace navforge::planning
