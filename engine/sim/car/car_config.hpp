#pragma once

#include "navforge/engine/sim/car/arena.hpp"
#include "navforge/engine/sim/car/mission.hpp"
#include "navforge/engine/sim/scenario/common_keys.hpp"

namespace navforge::sim {

struct WorldConfig {
  std::optional<std::filesystem::path> map;
  std::vector<Obstacle> obstacles;
  bool has_landmarks = false;
  double landmarks_per_m = 1;
  double highest_landmark_m = 1.5;
};

// Each reads the root's key of its name.
std::optional<WorldConfig> read_world(const Keys& root);
std::optional<MissionConfig> read_mission(const Keys& root, const Vehicle& vehicle);

/// With no world, an empty plane.
std::shared_ptr<const Arena> load_arena(const std::optional<WorldConfig>& world, const Location& root);

/// Which of `kLocalizationAidNames` have their sensors.
using AidSensors = std::array<bool, std::size(kLocalizationAidNames)>;
Mission load_mission(const MissionConfig& config, const Location& root, const Arena& arena,
                     const AidSensors& sensors);

/// 600 s more than the mission should need.
double default_time_limit_s(const Mission& mission);

}  // namespace navforge::sim
