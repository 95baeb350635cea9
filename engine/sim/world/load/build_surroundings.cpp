#include <algorithm>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/io/map/geojson.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/world/load/footprint_on_map.hpp"
#include "navforge/engine/sim/world/load/surroundings_config.hpp"

namespace navforge::sim {
namespace {

constexpr size_t kMostBuildings = 200'000;

double bottom_at(double min_height_m) { return min_height_m > 0 ? min_height_m : Building::kGroundedM; }

/// Stands the scenario's buildings and tunnels on the ground that the trajectory shows.
class TownBuilder {
 public:
  TownBuilder(const Stage& stage, const MapFrame& map)
      : map_(map), origin_height_m_(stage.origin.place.height_m) {
    constexpr int64_t kRoadSteps = 2000;
    const Trajectory& trajectory = *stage.trajectory;
    const Eigen::Vector3d road_body_m(0, 0, -stage.vehicle.wheel_radius_m);
    for (int64_t step = 0; step <= (trajectory.duration_ns() > 0 ? kRoadSteps : 0); ++step)
      road_m_.push_back(map.position_m(
          trajectory.point_position_ecef_m(trajectory.duration_ns() / kRoadSteps * step, road_body_m)));
  }

  void add_building(const BuildingConfig& entry, const Location& at) {
    if (entry.file) return add_footprints(entry, at);
    add(at,
        {{rectangle(entry.middle_m, entry.size_m.head<2>(), entry.heading_rad)},
         entry.size_m.z(),
         entry.reflection_loss_db,
         bottom_at(entry.min_height_m)},
        entry.base_m);
  }

  // A chain of solid boxes, short enough to follow a slope. They overlap, which closes the outside of a bend.
  void add_tunnel(const TunnelConfig& entry, const Location& at) {
    constexpr double kPieceM = 25;
    const auto& [path_m, width_m, height_m, base_m, span] = entry;
    for (size_t leg = 1; leg < path_m.size(); ++leg) {
      const Eigen::Vector2d& from_m = path_m[leg - 1];
      const Eigen::Vector2d leg_m = path_m[leg] - from_m;
      const double first_m = leg > 1 ? -width_m / 2 : 0;
      const double length_m = leg_m.norm() - first_m + (leg + 1 < path_m.size() ? width_m / 2 : 0);
      const auto pieces = static_cast<int>(std::ceil(length_m / kPieceM));
      const double piece_m = length_m / pieces;
      for (int piece = 0; piece < pieces; ++piece) {
        const Eigen::Vector2d middle_m = from_m + (first_m + (piece + 0.5) * piece_m) * leg_m.normalized();
        add(at,
            {{rectangle(middle_m, {width_m, piece_m + 1e-3}, std::atan2(leg_m.x(), leg_m.y()))}, height_m},
            base_m);
      }
    }
  }

  /// Of all that has been added so far.
  Town town() const { return Town(buildings_); }

 private:
  void add_footprints(const BuildingConfig& entry, const Location& at) {
    const std::vector<io::Footprint> footprints = io::read_footprints(*entry.file, entry.heights);
    const size_t count_before = buildings_.size();
    for (const io::Footprint& footprint : footprints) {
      if (corner_on_map_m(footprint.rings[0][0], map_, origin_height_m_).norm() > kOnMapM.most) continue;
      Building building = {
          {}, footprint.height_m, entry.reflection_loss_db, bottom_at(footprint.min_height_m)};
      for (const std::vector<Geodetic>& ring : footprint.rings)
        building.rings.push_back(ring_on_map_m(ring, map_, origin_height_m_));
      add(at, std::move(building), entry.base_m);
    }
    if (buildings_.size() == count_before) {
      const Geodetic& first = footprints[0].rings[0][0];
      throw at.error(
          "file",
          fmt::format(
              "must have a building within 100 km of the origin; its first is at longitude {}, latitude {}",
              first.lon_deg, first.lat_deg));
    }
  }

  /// Its top, and its bottom if that is raised, come in as heights above its base.
  void add(const Location& at, Building building, std::optional<double> base_m) {
    if (buildings_.size() == kMostBuildings) {
      throw at.error(
          at.has("file")     ? "file"
          : at.has("path_m") ? "path_m"
                             : "position_m",
          fmt::format("must not bring the buildings and pieces of tunnel to over {}", kMostBuildings));
    }
    Eigen::Vector2d sum_m = Eigen::Vector2d::Zero();
    for (const Eigen::Vector2d& corner_m : building.rings[0]) sum_m += corner_m;
    const double level_m =
        base_m ? *base_m : road_level_m(sum_m / static_cast<double>(building.rings[0].size()));
    building.top_m += level_m;
    if (building.bottom_m != Building::kGroundedM) building.bottom_m += level_m;
    buildings_.push_back(std::move(building));
  }

  // The nearest point of the drive is all that is known of the terrain.
  double road_level_m(const Eigen::Vector2d& place_m) const {
    double least_m2 = std::numeric_limits<double>::infinity();
    double level_m = 0;
    for (const Eigen::Vector3d& point_m : road_m_) {
      const double distance_m2 = (point_m.head<2>() - place_m).squaredNorm();
      if (distance_m2 >= least_m2) continue;
      least_m2 = distance_m2;
      level_m = point_m.z();
    }
    return level_m;
  }

  MapFrame map_;
  double origin_height_m_;
  std::vector<Eigen::Vector3d> road_m_;
  std::vector<Building> buildings_;
};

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

void build_town(const SurroundingsConfig& config, const Location& at, const Stage& stage,
                Surroundings& around) {
  TownBuilder builder(stage, around.map);
  for (size_t i = 0; i < config.buildings.size(); ++i)
    builder.add_building(config.buildings[i], at / "buildings" / i);
  around.town = builder.town();
  warn_of_antennas_indoors(around, stage);
  for (size_t i = 0; i < config.tunnels.size(); ++i) {
    if (config.tunnels[i].path_m.empty()) around.tunnels.push_back(config.tunnels[i].span);
    builder.add_tunnel(config.tunnels[i], at / "tunnels" / i);
  }
  if (around.tunnels.size() < config.tunnels.size()) around.town = builder.town();
}

}  // namespace

std::shared_ptr<const Surroundings> build_surroundings(const std::optional<SurroundingsConfig>& config,
                                                       const Location& root, const Stage& stage) {
  if (!config) return nullptr;
  const Location at = root / "surroundings";
  auto around = std::make_shared<Surroundings>();
  around->map = MapFrame(stage.origin.place);
  for (size_t i = 0; i < config->echoes.size(); ++i)
    around->echoes.push_back(echo_in_sky(config->echoes[i], at / "echoes" / i, *stage.sky));
  if (around->ray_bound().count > 1 + Surroundings::kMostEchoesAtOnce)
    throw at.error("echoes", fmt::format("must give no satellite more than {} at once",
                                         Surroundings::kMostEchoesAtOnce));
  around->masks = config->masks;
  around->ground = config->ground;
  around->most_reflections = config->most_reflections;
  build_town(*config, at, stage, *around);
  for (const JammerConfig& jammer : config->interference)
    around->jammers.push_back(placed_jammer(jammer, *stage.sky, around->map));
  for (size_t i = 0; i < config->spoofers.size(); ++i)
    around->spoofers.push_back(placed_spoofer(config->spoofers[i], at / "spoofers" / i, stage, around->map));
  return around;
}

}  // namespace navforge::sim
