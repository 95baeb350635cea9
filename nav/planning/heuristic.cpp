#include "navforge/nav/planning/heuristic.hpp"

#include <bit>

namespace navforge::planning {

namespace {

// Whether a square may hold a place that far from every obstacle.
bool may_hold(const FreeSpace& space, const Eigen::Vector2d& centre_m, double side_m, double radius_m,
              int splits) {
  const double clear_m = space.distance_m(centre_m);
  if (clear_m + side_m / std::numbers::sqrt2 < radius_m) return false;
  if (clear_m >= radius_m || splits == 0) return true;
  for (const int x : {-1, 1}) {
    for (const int y : {-1, 1}) {
      if (may_hold(space, centre_m + side_m / 4 * Eigen::Vector2d(x, y), side_m / 2, radius_m, splits - 1))
        return true;
    }
  }
  return false;
}

}  // namespace

double proximity_cost(const FreeSpace& space, double distance_m) {
  const SearchOptions& options = space.options().search;
  const Geometry& geometry = space.geometry();
  const double short_by = std::max(
      0.0, 1 - (distance_m - geometry.half_m.minCoeff()) / (options.proximity_range * geometry.comfort_m));
  const double squared = short_by * short_by;
  return 1 + squared + options.proximity_cost * squared * squared * squared;
}

DistanceHeuristic::DistanceHeuristic(const CollisionChecker& checker, const Eigen::Vector2d& source_m,
                                     const Eigen::Vector2d& target_m)
    : checker_(checker) {
  const FreeSpace& space = checker.space();
  const Geometry& geometry = space.geometry();
  if (const Grid<float>& walls_m = space.coarse_wall_distances_m(); !walls_m.cells.empty()) {
    costs_m_ = walls_m.filled_with(INFINITY);
  } else {
    Bounds bounds = space.bounds();
    for (const Eigen::Vector2d& end_m : {source_m, target_m})
      bounds.include(end_m, 6 * geometry.turn_radius_m + geometry.half_m.norm());
    costs_m_ = bounds.grid(geometry.half_m.minCoeff(), space.is_open_ground() ? 2e5 : 4e6, INFINITY);
  }
  proximity_costs_.resize(costs_m_.cells.size());
  const Eigen::Vector2i cell = costs_m_.cells_from_map(target_m).cast<int>();
  buckets_.resize(std::bit_ceil(static_cast<size_t>(2 * proximity_cost(space, 0)) + 3));
  if (costs_m_.contains(cell.x(), cell.y())) open(cell.y() * costs_m_.width + cell.x(), 0);
}

void DistanceHeuristic::open(int index, float cost_m) {
  costs_m_.cells[index] = cost_m;
  buckets_[std::max(bucket_of(cost_m), settled_buckets_) & (buckets_.size() - 1)].push_back(index);
  ++open_count_;
}

float DistanceHeuristic::proximity_cost_at(int x, int y) const {
  const FreeSpace& space = checker_.space();
  const Geometry& geometry = space.geometry();
  const double cell_m = costs_m_.resolution_m;
  const Eigen::Vector2d centre_m =
      costs_m_.map_T_grid.position_m() + cell_m * Eigen::Vector2d(x + 0.5, y + 0.5);
  const double radius_m =
      geometry.half_m.minCoeff() + checker_.margin_at_m(centre_m, std::abs(geometry.centre_m) + cell_m);
  const Grid<float>& walls_m = space.coarse_wall_distances_m();
  const double clear_m = walls_m.cells.empty()
                             ? space.distance_m(centre_m)
                             : std::min<double>(walls_m.at(x, y), space.obstacle_distance_m(centre_m));
  return clear_m >= radius_m || (clear_m + cell_m / std::numbers::sqrt2 >= radius_m &&
                                 may_hold(space, centre_m, cell_m, radius_m, 3))
             ? static_cast<float>(proximity_cost(space, clear_m))
             : INFINITY;
}

void DistanceHeuristic::settle(int index) {
  const float cost_m = costs_m_.cells[index];
  const double cell_m = costs_m_.resolution_m;
  const int from_x = index % costs_m_.width;
  const int from_y = index / costs_m_.width;
  for (int y = from_y - 1; y <= from_y + 1; ++y) {
    for (int x = from_x - 1; x <= from_x + 1; ++x) {
      if (!costs_m_.contains(x, y) || costs_m_.at(x, y) <= cost_m) continue;
      const int next = y * costs_m_.width + x;
      if (proximity_costs_[next] == 0) proximity_costs_[next] = proximity_cost_at(x, y);
      const double step_m = x != from_x && y != from_y ? std::numbers::sqrt2 * cell_m : cell_m;
      const auto next_m = static_cast<float>(cost_m + step_m * proximity_costs_[next]);
      if (next_m < costs_m_.cells[next]) open(next, next_m);
    }
  }
}

double DistanceHeuristic::cost_m(const Eigen::Vector2d& map_m) {
  const Eigen::Vector2d place = (map_m - costs_m_.map_T_grid.position_m()) / costs_m_.resolution_m;
  if (!(place.minCoeff() >= 0 && place.x() < costs_m_.width && place.y() < costs_m_.height)) return INFINITY;
  const int x = static_cast<int>(place.x());
  const int y = static_cast<int>(place.y());
  const float& cost_m = costs_m_.at(x, y);
  for (; open_count_ > 0 && (std::isinf(cost_m) || bucket_of(cost_m) > settled_buckets_);
       ++settled_buckets_) {
    std::vector<int>& bucket = buckets_[settled_buckets_ & (buckets_.size() - 1)];
    while (!bucket.empty()) {
      const int index = bucket.back();
      bucket.pop_back();
      --open_count_;
      settle(index);
    }
  }
  return cost_m;
}

}  // namespace navforge::planning
