#pragma once

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/sim/world/load/surroundings_config.hpp"

namespace navforge::sim {

/// Stands a scenario's buildings, meshes, walls and tunnels on the ground.
class TownBuilder {
 public:
  /// The terrain outlives it.
  TownBuilder(const Geodetic& origin, const Terrain& terrain)
      : map_(origin), origin_height_m_(origin.height_m), terrain_(&terrain) {}

  void add_building(const BuildingConfig& entry, const Location& at);
  void add_walls(const OccupancyGrid& map, double height_m, const Location& at);
  void add_tunnel(const TunnelConfig& entry, const Location& at);

  /// Of all that has been added so far.
  Town town() const { return Town(buildings_, triangles_); }

 private:
  void add_footprints(const BuildingConfig& entry, const Location& at);
  void add_mesh(const BuildingConfig& entry, const Location& at);
  /// Its top, and its bottom if that is raised, come in as heights above its base.
  void add(const Location& at, Building building, std::optional<double> base_m);

  MapFrame map_;
  double origin_height_m_;
  const Terrain* terrain_;
  std::vector<Building> buildings_;
  std::vector<Triangle> triangles_;
};

}  // namespace navforge::sim
