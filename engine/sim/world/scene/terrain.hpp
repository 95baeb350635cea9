#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "navforge/engine/sim/world/scene/solids.hpp"

namespace navforge::sim {

/// Ground that is level across a road, and as high as the road's nearest point. Where the road passes a place
/// twice, the lower pass counts. Thread-safe.
class Terrain {
 public:
  /// The points of the road, in order. There is at least one.
  explicit Terrain(const std::vector<Eigen::Vector3d>& road_m);

  struct Foot {
    double distance_m = INFINITY;  // to the road
    double level_m = 0;
  };
  Foot foot_of(const Eigen::Vector2d& place_m) const;
  double level_m(const Eigen::Vector2d& place_m) const { return foot_of(place_m).level_m; }
  const std::vector<Eigen::Vector3d>& road_m() const { return road_m_; }

  /// The levels on a grid about one place, for casting many rays.
  class Patch {
   public:
    Patch(const Terrain& terrain, const Eigen::Vector2d& middle_m, double reach_m);
    /// For a line within reach. Infinite if it ends above the ground, or starts below it.
    double range_m(const Line& line) const;

   private:
    double height_over_m(const Eigen::Vector3d& point_m) const;

    Eigen::Vector2d corner_m_;
    Eigen::MatrixXd levels_m_;
    double highest_m_;
    double steepest_;
  };

 private:
  static constexpr double kCellM = 2;
  static constexpr int kTileCells = 16;
  static constexpr size_t kStretchLegs = 64;
  using Tile = Eigen::Matrix<double, kTileCells, kTileCells>;

  Tile tile(int64_t east, int64_t north) const;

  std::vector<Eigen::Vector3d> road_m_;
  std::vector<Eigen::AlignedBox2d> stretches_m_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<int64_t, int64_t>, Tile> tiles_;  // a cache
};

}  // namespace navforge::sim
