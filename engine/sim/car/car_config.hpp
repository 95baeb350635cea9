#pragma once

#include "navforge/engine/sim/car/arena.hpp"
#include "navforge/engine/sim/car/mission.hpp"
#include "navforge/engine/sim/scenario/common_keys.hpp"

namespace navforge::sim {

enum class TerrainKind { kTrajectory, kLevel, kNone };

struct WorldConfig {
  std::optional<std::filesystem::path> map;
  std::vector<Obstacle> obstacles;
  bool has_landmarks = false;
  double landmarks_per_m = 1;
  double highest_landmark_m = 1.5;
  std::optional<std::filesystem::path> landmarks_file;
  int landmarks_in_view = 100;
  std::optional<double> wall_height_m;
  std::optional<TerrainKind> terrain;
  std::optional<bool> street_detail;
};

// Each reads the root's key of its name.
std::optional<WorldConfig> read_world(const Keys& root);
std::optional<MissionConfig> read_mission(const Keys& root, const Vehicle& vehicle);

/// With no world, an empty plane.
std::shared_ptr<Arena> load_arena(const std::optional<WorldConfig>& world, const Location& root);

/// Which of `kLocalizationAidNames` have their sensors.
using AidSensors = std::array<bool, std::size(kLocalizationAidNames)>;
Mission load_mission(const MissionConfig& config, const Location& root, const Arena& arena,
                     const Geodetic& origin, const AidSensors& sensors);
/// For a mission that knows the buildings: where they stand at the car's height, round all its places.
OccupancyGrid map_of_buildings(const Mission& mission, const Location& root, const Town& town,
                               const Vehicle& vehicle);

/// 600 s more than the mission should need.
double default_time_limit_s(const Mission& mission);

}  // namespace navforge::sim
