#pragma once

#include <map>

#include "navforge/nav/control/creep.hpp"

namespace navforge::control {

/// What the lidar sees and the map lacks. What stands still is remembered until a beam passes through it.
class ObstacleTracker {
 public:
  ObstacleTracker(const planning::FreeSpace& space, double range_m, const ObstacleOptions& options)
      : options_(options),
        space_(space),
        range_m_(std::max(range_m, options.least_range_m)),
        movers_(space.geometry(), options),
        creep_(space.geometry(), options) {}

  void add(DeskewedScan scan, const Eigen::Vector2d& car_m);
  /// Takes the ground behind the car for an obstacle where neither the scan nor the map shows it.
  void doubt_unseen(const DeskewedScan& scan, const Pose2& map_T_body, const planning::FreeSpace& known);
  /// Takes these for obstacles, until a beam passes through them.
  void doubt(std::span<const Eigen::Vector2d> places_m);
  bool is_new() const { return views_.empty(); }
  void forget();

  const std::vector<Hazard>& hazards() const { return hazards_; }
  /// From the footprint to the nearest thing that stands still.
  double still_gap_m(const Pose2& map_T_body) const;
  double range_m() const { return range_m_; }

 private:
  struct View {
    DeskewedScan scan;
    std::vector<Cluster> clusters;
  };

  using Cell = std::pair<int64_t, int64_t>;

  Cell cell_of(const Eigen::Vector2d& point_m) const;
  void track(Cluster& cluster, const DeskewedScan& scan) const;
  void list_hazards();

  ObstacleOptions options_;
  const planning::FreeSpace& space_;
  double range_m_;
  Movers movers_;
  Creep creep_;
  std::vector<View> views_;  // the last few, oldest first
  std::map<Cell, Eigen::Vector2d> static_points_;
  std::vector<Hazard> hazards_;
};

}  // namespace navforge::control
