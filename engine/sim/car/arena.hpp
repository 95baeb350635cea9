#pragma once

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/core/plane/vehicle.hpp"

namespace navforge::sim {

/// A disc or a box that the map lacks. It goes to and fro along its path.
struct Obstacle {
  std::vector<Eigen::Vector2d> path_m;  // one point, if it stands still
  double speed_mps = 0;
  double radius_m = 0;
  Eigen::Vector2d size_m = Eigen::Vector2d::Zero();  // of a box, which has no radius
  double yaw_rad = 0;
  int64_t from_ns = 0;  // it is there, and moving, from this time up to the next
  int64_t to_ns = INT64_MAX;

  bool is_there(int64_t t_ns) const { return from_ns <= t_ns && t_ns < to_ns; }
  Pose2 pose_at(int64_t t_ns) const;
};

/// The true world of a drive. Occupied cells are solid squares, of any height; all else is floor.
class Arena {
 public:
  explicit Arena(OccupancyGrid map, std::vector<Obstacle> obstacles = {},
                 std::vector<Landmark> landmarks = {});

  const OccupancyGrid& map() const { return map_; }
  const std::vector<Obstacle>& obstacles() const { return obstacles_; }

  const std::vector<Landmark>& landmarks() const { return landmarks_; }

  /// The arena at one instant, for casting many rays.
  class Snapshot {
   public:
    Snapshot(const Arena& arena, int64_t t_ns);
    /// How far a ray along the x axis of `map_T_ray` goes; infinite beyond `most_m`.
    double range_m(const Pose2& map_T_ray, double most_m) const;

   private:
    struct Placed {
      const Obstacle* obstacle;
      Eigen::Vector2d position_m;
      Eigen::Matrix2d obstacle_R_map;
    };
    const Arena* arena_;
    std::vector<Placed> obstacles_;
  };
  double range_m(const Pose2& map_T_ray, double most_m, int64_t t_ns) const {
    return Snapshot(*this, t_ns).range_m(map_T_ray, most_m);
  }

  enum class Contact { kNone, kWall, kObstacle };
  Contact contact(const Pose2& map_T_body, const Vehicle& vehicle, int64_t t_ns) const;

 private:
  double wall_range_m(const Eigen::Vector2d& from_map_m, const Eigen::Vector2d& along_map,
                      double most_m) const;

  OccupancyGrid map_;
  Pose2 grid_T_map_;
  Eigen::Matrix2d grid_R_map_;
  Grid<float> clearance_m_;
  std::vector<Obstacle> obstacles_;
  std::vector<Landmark> landmarks_;
};

}  // namespace navforge::sim
