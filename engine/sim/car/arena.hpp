#pragma once

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/core/plane/vehicle.hpp"
#include "navforge/engine/sim/world/scene/obstacle.hpp"
#include "navforge/engine/sim/world/scene/town.hpp"

namespace navforge::sim {

/// What stands on the ground, once the trajectory has shown where that is.
struct Scenery {
  Town town;
  std::shared_ptr<const Terrain> terrain;
  bool ground_is_seen = false;
  bool town_has_map = false;  // the map's walls have a height, and so are among its buildings
  // Only a SceneView sees these two.
  bool has_windows = false;
  Town furniture;
};

/// The true world, as lidars and cameras see it and as the car meets it. The map's occupied cells are solid
/// squares, and all else on it is floor.
class Arena {
 public:
  explicit Arena(OccupancyGrid map, std::vector<Obstacle> obstacles = {},
                 std::vector<Landmark> landmarks = {});

  const OccupancyGrid& map() const { return map_; }
  const std::vector<Obstacle>& obstacles() const { return obstacles_; }

  const std::vector<Landmark>& landmarks() const { return landmarks_; }
  const Scenery& scenery() const { return scenery_; }

  // These two depend on the trajectory, which a mission's car has only once there is an arena.
  void set_landmarks(std::vector<Landmark> landmarks) { landmarks_ = std::move(landmarks); }
  void set_scenery(Scenery scenery) { scenery_ = std::move(scenery); }

  /// The arena at one instant, for casting many rays.
  class Snapshot {
   public:
    Snapshot(const Arena& arena, int64_t t_ns);
    /// How far a line goes, leaving the ground aside; infinite if it meets nothing.
    double range_m(const Line& line, bool with_windows = false) const;

   private:
    struct Placed {
      const Obstacle* obstacle;
      Eigen::Vector2d position_m;
      Eigen::Matrix2d obstacle_R_map;
      double top_m;
    };
    const Arena* arena_;
    std::vector<Placed> obstacles_;
  };
  /// Of a level ray along the x axis of `map_T_ray`, at the map's own height.
  double range_m(const Pose2& map_T_ray, double most_m, int64_t t_ns) const {
    return Snapshot(*this, t_ns).range_m(level_line(map_T_ray, 0, most_m));
  }
  static Line level_line(const Pose2& map_T_ray, double up_m, double length_m) {
    const Eigen::Vector2d along = map_T_ray.forward();
    return {{map_T_ray.x_m, map_T_ray.y_m, up_m}, {along.x(), along.y(), 0}, length_m};
  }

  enum class Contact { kNone, kWall, kObstacle };
  Contact contact(const Pose2& map_T_body, const Vehicle& vehicle, int64_t t_ns) const;
  /// By how much the footprint could grow on every side, to a centimetre and up to `most_m`. It is 0 in
  /// contact.
  double clearance_m(const Pose2& map_T_body, const Vehicle& vehicle, int64_t t_ns, double most_m) const;

 private:
  double wall_range_m(const Eigen::Vector2d& from_map_m, const Eigen::Vector2d& along_map,
                      double most_m) const;

  OccupancyGrid map_;
  Pose2 grid_T_map_;
  Eigen::Matrix2d grid_R_map_;
  Grid<float> clearance_m_;
  std::vector<Obstacle> obstacles_;
  std::vector<Landmark> landmarks_;
  Scenery scenery_;
};

}  // namespace navforge::sim
