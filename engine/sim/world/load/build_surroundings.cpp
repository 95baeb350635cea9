#include "navforge/engine/sim/world/load/build_surroundings.hpp"

#include <algorithm>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/world/load/town_builder.hpp"
#include "navforge/engine/sim/world/scene/street_detail.hpp"

namespace navforge::sim {
namespace {

Echo echo_in_sky(const EchoConfig& given, const Location& at, const gnss::Sky& sky) {
  Echo echo = given.echo;
  echo.satellites = satellites_in_sky(at, given.satellites, sky);
  return echo;
}

Jammer placed_jammer(const JammerConfig& given, const gnss::Sky& sky, const MapFrame& map) {
  Jammer jammer = given.jammer;
  jammer.jn0_dbhz = given.js_db + sky.reference_cn0_dbhz();
  given.place.apply(map, jammer);
  return jammer;
}

// A map that is a few metres off, or an origin in the wrong place, would silence the run without a word.
void warn_of_antennas_indoors(const Surroundings& around, const Stage& stage) {
  if (around.town.empty()) return;
  for (const Antenna& antenna : stage.antennas) {
    const int64_t step_ns = std::max(kNsPerSecond, stage.duration_ns / 2000);
    for (int64_t t_ns = 0; t_ns < stage.duration_ns; t_ns += step_ns) {
      const Eigen::Vector3d ecef_m =
          stage.trajectory->point_position_ecef_m(t_ns, antenna.mount.position_body_m);
      if (!around.town.contains(around.map.position_m(ecef_m))) continue;
      warn(fmt::format("antenna \"{}\" is inside a building at {} s, and receives nothing there",
                       antenna.name, seconds_from_ns(t_ns)));
      return;
    }
  }
}

// The road is a wheel's radius below the body's origin. A mission's car drives on the map's plane.
std::shared_ptr<const Terrain> terrain_of(const ScenarioConfig& config, TerrainKind kind,
                                          const Stage& stage) {
  constexpr int64_t kMostSteps = 20'000;
  const Eigen::Vector3d road_body_m(0, 0, -stage.vehicle.wheel_radius_m);
  if (config.mission) return std::make_shared<Terrain>(std::vector{road_body_m});
  const auto* lidar = config.sensor<LidarConfig>();
  const bool is_seen = config.first_camera() != nullptr || (lidar != nullptr && lidar->rings);
  const Trajectory& trajectory = *stage.trajectory;
  const MapFrame map(stage.origin.place);
  const int64_t end_ns = std::max(stage.duration_ns, trajectory.duration_ns());
  const int64_t step_ns = std::max(kNsPerSecond / 10, end_ns / kMostSteps);
  std::vector<Eigen::Vector3d> road_m;
  for (int64_t t_ns = 0; t_ns < end_ns + step_ns; t_ns += step_ns)
    road_m.push_back(map.position_m(trajectory.point_position_ecef_m(std::min(t_ns, end_ns), road_body_m)));
  if (kind == TerrainKind::kLevel)
    road_m = {std::ranges::min(road_m, {}, [](const Eigen::Vector3d& point_m) { return point_m.z(); })};
  auto terrain = std::make_shared<Terrain>(road_m);
  for (size_t i = 0; is_seen && kind == TerrainKind::kTrajectory && i < road_m.size(); i += 10) {
    const double over_m = road_m[i].z() - terrain->level_m(road_m[i].head<2>());
    if (over_m < 0.5) continue;
    warn(
        fmt::format("at {:.0f} s the vehicle is {:.1f} m above the ground, as the trajectory passes there at "
                    "a lower height too",
                    seconds_from_ns(step_ns) * static_cast<double>(i), over_m));
    break;
  }
  return terrain;
}

void add_signals(const SurroundingsConfig& config, const Location& at, const Stage& stage,
                 Surroundings& around) {
  for (size_t i = 0; i < config.echoes.size(); ++i)
    around.echoes.push_back(echo_in_sky(config.echoes[i], at / "echoes" / i, *stage.sky));
  if (around.ray_bound().count > 1 + Surroundings::kMostEchoesAtOnce)
    throw at.error("echoes", fmt::format("must give no satellite more than {} at once",
                                         Surroundings::kMostEchoesAtOnce));
  around.masks = config.masks;
  around.ground = config.ground;
  around.most_reflections = config.most_reflections;
  for (const JammerConfig& jammer : config.interference)
    around.jammers.push_back(placed_jammer(jammer, *stage.sky, around.map));
  for (size_t i = 0; i < config.spoofers.size(); ++i)
    around.spoofers.push_back(placed_spoofer(config.spoofers[i], at / "spoofers" / i, stage, around.map));
}

}  // namespace

void build_surroundings(const ScenarioConfig& config, const Location& root, Stage& stage, Arena& arena) {
  const SurroundingsConfig given = config.surroundings.value_or(SurroundingsConfig());
  const WorldConfig world = config.world.value_or(WorldConfig());
  const Location at = root / "surroundings";
  auto around = std::make_shared<Surroundings>();
  around->map = MapFrame(stage.origin.place);
  add_signals(given, at, stage, *around);
  std::ranges::copy_if(world.obstacles, std::back_inserter(around->obstacles),
                       [](const Obstacle& obstacle) { return obstacle.height_m.has_value(); });

  const auto* lidar = config.sensor<LidarConfig>();
  const bool has_rings = lidar != nullptr && lidar->rings;
  const bool is_3d = !given.buildings.empty() || has_rings;
  const TerrainKind kind = world.terrain.value_or(is_3d ? TerrainKind::kTrajectory : TerrainKind::kNone);
  if (is_3d || config.world || !given.tunnels.empty()) {
    around->terrain = terrain_of(config, kind, stage);
    TownBuilder builder(stage.origin.place, *around->terrain);
    for (size_t i = 0; i < given.buildings.size(); ++i)
      builder.add_building(given.buildings[i], at / "buildings" / i);
    if (world.wall_height_m) builder.add_walls(arena.map(), *world.wall_height_m, root / "world");
    around->town = around->buildings = builder.town();
    warn_of_antennas_indoors(*around, stage);
    for (size_t i = 0; i < given.tunnels.size(); ++i) {
      if (given.tunnels[i].path_m.empty()) around->tunnels.push_back(given.tunnels[i].span);
      builder.add_tunnel(given.tunnels[i], at / "tunnels" / i);
    }
    if (around->tunnels.size() < given.tunnels.size()) around->town = builder.town();
  }
  const auto has_footprints = [](const BuildingConfig& entry) { return entry.file && !entry.is_mesh(); };
  const bool has_detail =
      world.street_detail.value_or(std::ranges::any_of(given.buildings, has_footprints)) &&
      (has_rings || config.first_camera() != nullptr);
  arena.set_scenery({around->buildings, around->terrain, kind != TerrainKind::kNone,
                     world.wall_height_m.has_value(), has_detail,
                     has_detail ? street_furniture(*around->terrain, around->town) : Town()});
  if (config.surroundings || around->has_solids()) stage.surroundings = std::move(around);
}

}  // namespace navforge::sim
