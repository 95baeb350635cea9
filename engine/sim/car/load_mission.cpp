#include "navforge/engine/config/document.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/io/map/point_csv.hpp"
#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/engine/sim/car/car_config.hpp"
#include "navforge/engine/sim/car/landmarks.hpp"
#include "navforge/engine/sim/world/scene/section.hpp"

namespace navforge::sim {
namespace {

OccupancyGrid load_map(const std::filesystem::path& yaml, const Location& root) {
  root.note_input(io::ros_map_image(yaml));
  return io::read_ros_map(yaml);
}

// `navforge map` leaves its landmarks beside its map.
std::vector<Landmark> believed_landmarks(const MissionConfig& config, const Location& root,
                                         const Arena& arena) {
  if (config.landmarks_file) return io::read_landmarks_csv(*config.landmarks_file);
  if (!config.map_file) return arena.landmarks();
  const std::filesystem::path beside = config.map_file->parent_path() / io::kLandmarksFileName;
  if (!exists(beside)) return {};
  root.note_input(beside);
  return io::read_landmarks_csv(beside);
}

void choose_aids(const Location& at, const AidSensors& sensors, Mission& mission) {
  struct Aid {
    bool is_possible;
    const char* needs;
    bool& is_used;
  };
  const Aid aids[] = {{sensors[0] && (!mission.map.cells.empty() || mission.knows != Knowledge::kMap),
                       R"("lidar" needs that sensor and a map)", mission.uses_lidar},
                      {sensors[1] && !mission.landmarks.empty(),
                       R"("camera" needs that sensor and landmarks)", mission.uses_camera},
                      {sensors[2], R"("gnss" needs "gps" and "imus")", mission.uses_gnss},
                      {sensors[3], R"("receiver" needs "channels" and "imus")", mission.uses_receiver}};
  std::vector<size_t> chosen = mission.localize_with.value_or(std::vector<size_t>());
  if (!mission.localize_with && (at.has("goals") || mission.has_job())) {
    config::Json names;
    for (size_t i = 0; i < std::size(aids); ++i) {
      // Beside a map, metres of GNSS error would only do harm.
      if (!aids[i].is_possible || (kLocalizationAidNames[i] == "gnss" && !chosen.empty())) continue;
      if (kLocalizationAidNames[i] == "receiver") continue;  // it makes a drive many times slower
      chosen.push_back(i);
      names.push_back(kLocalizationAidNames[i]);
    }
    if (!chosen.empty()) at.fill("localize_with", names);
  }
  for (const size_t i : chosen) {
    if (!aids[i].is_possible)
      throw at.error("localize_with", fmt::format("must list what is there: {}", aids[i].needs));
    aids[i].is_used = true;
  }
  if (mission.uses_gnss && mission.uses_receiver)
    throw at.error("localize_with",
                   R"(must not list both "gnss" and "receiver", as the filter takes one kind of fix)");
  if (!chosen.empty()) return;
  if (!mission.initial_pose) throw at.error("initial_pose", "must be known, with nothing in localize_with");
  if (mission.has_job())
    warn(
        R"(the mission has nothing to localise with, so its pose will drift; add "gps" and "imus", or a map)");
}

}  // namespace

std::shared_ptr<Arena> load_arena(const std::optional<WorldConfig>& world, const Location& root) {
  if (!world) return std::make_shared<Arena>(OccupancyGrid());
  OccupancyGrid map = world->map ? load_map(*world->map, root) : OccupancyGrid();
  std::vector<Landmark> landmarks;
  if (world->landmarks_file) {
    landmarks = io::read_landmarks_csv(*world->landmarks_file);
  } else if (world->has_landmarks) {
    landmarks = scattered_landmarks(map, world->landmarks_per_m, world->highest_landmark_m);
  }
  return std::make_shared<Arena>(std::move(map), world->obstacles, std::move(landmarks));
}

Mission load_mission(const MissionConfig& config, const Location& root, const Arena& arena,
                     const Geodetic& origin, const AidSensors& sensors) {
  const Location at = root / "mission";
  Mission mission = {config};
  std::vector<Eigen::Vector2d>& route_m = mission.route_map_m;
  if (config.route_file) route_m = io::read_route_csv(*config.route_file);
  const MapFrame map(origin);
  const auto on_map = [&](const char* key, const std::vector<double>& row) {
    const Geodetic place = {row[0], row[1], origin.height_m};
    const Eigen::Vector3d ecef_m = ecef_from_geodetic(place);
    if ((ecef_m - map.origin_ecef_m()).norm() > kOnMapM.most)
      throw at.error(key, fmt::format("must be within 100 km of /origin, which is at {}, {}", origin.lat_deg,
                                      origin.lon_deg));
    return map.pose(ecef_m, ecef_R_enu(place) * enu_R_body({.heading_deg = row.size() > 2 ? row[2] : 0}));
  };
  for (const std::vector<double>& goal : config.goals_deg) mission.goals.push_back(on_map("goals_deg", goal));
  for (const std::vector<double>& point : config.route_deg)
    route_m.push_back(on_map("route_deg", point).position_m());
  const auto repeats = std::ranges::unique(route_m);
  route_m.erase(repeats.begin(), repeats.end());
  if (at.has("laps") && std::ssize(route_m) < (mission.laps > 0 ? 3 : 2))
    throw at.error(config.route_deg.empty() ? "route" : "route_deg",
                   "must have two different points, or three for laps");

  if (config.knows == Knowledge::kMap)
    mission.map = config.map_file ? load_map(*config.map_file, root) : arena.map();
  if (config.knows != Knowledge::kNothing) mission.landmarks = believed_landmarks(config, root, arena);
  choose_aids(at, sensors, mission);
  return mission;
}

OccupancyGrid map_of_buildings(const Mission& mission, const Location& root, const Town& town,
                               const Vehicle& vehicle) {
  constexpr double kAroundM = 120;
  constexpr double kMostCells = 16e6;
  const Location at = root / "mission";
  if (town.empty()) throw at.error("knows", R"(can be "buildings" only with /surroundings/buildings)");
  Eigen::AlignedBox2d area_m(mission.start.position_m());
  for (const Pose2& goal : mission.goals) area_m.extend(goal.position_m());
  for (const Eigen::Vector2d& point_m : mission.route_map_m) area_m.extend(point_m);
  const Eigen::Array2d size_m = area_m.sizes().array() + 2 * kAroundM;
  const double cell_m =
      std::max(std::clamp(vehicle.width_m / 10, 0.1, 0.2), std::sqrt(size_m.prod() / kMostCells));
  if (cell_m > 0.5)
    throw at.error("knows", R"(can be "buildings" only for a mission within about 3 square kilometres)");
  OccupancyGrid map = {{area_m.min().x() - kAroundM, area_m.min().y() - kAroundM},
                       cell_m,
                       static_cast<int>(size_m.x() / cell_m),
                       static_cast<int>(size_m.y() / cell_m)};
  map.cells.assign(static_cast<size_t>(map.width) * map.height, Occupancy::kFree);
  draw_section(town, vehicle.roof_m(), map);
  return map;
}

double default_time_limit_s(const Mission& mission) {
  double length_m = 0;
  for (size_t i = 1; i < mission.route_map_m.size(); ++i)
    length_m += (mission.route_map_m[i] - mission.route_map_m[i - 1]).norm() * std::max(1, mission.laps);
  Pose2 from = mission.start;
  for (const Pose2& goal : mission.goals)
    length_m += (goal.position_m() - std::exchange(from, goal).position_m()).norm();
  const double manual_s = mission.manual.empty() ? 0 : seconds_from_ns(mission.manual.back().to_ns);
  const double limit_s =
      600 + manual_s + 60 * static_cast<double>(mission.goals.size()) + 4 * length_m / mission.max_speed_mps;
  return std::min<double>(std::ceil(limit_s), kSecondsPerWeek);
}

}  // namespace navforge::sim
