#include "navforge/engine/config/document.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/io/map/point_csv.hpp"
#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/engine/sim/car/car_config.hpp"
#include "navforge/engine/sim/car/landmarks.hpp"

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
  const Aid aids[] = {{sensors[0] && !mission.map.cells.empty(), R"("lidar" needs that sensor and a map)",
                       mission.uses_lidar},
                      {sensors[1] && !mission.landmarks.empty(),
                       R"("camera" needs that sensor and landmarks)", mission.uses_camera},
                      {sensors[2], R"("gnss" needs "gps" and "imus")", mission.uses_gnss},
                      {sensors[3], R"("receiver" needs "channels" and "imus")", mission.uses_receiver}};
  std::vector<size_t> chosen = mission.localize_with.value_or(std::vector<size_t>());
  if (!mission.localize_with && (at.has("goals") || at.has("route"))) {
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

std::shared_ptr<const Arena> load_arena(const std::optional<WorldConfig>& world, const Location& root) {
  if (!world) return std::make_shared<Arena>(OccupancyGrid());
  OccupancyGrid map = world->map ? load_map(*world->map, root) : OccupancyGrid();
  std::vector<Landmark> landmarks;
  if (world->has_landmarks)
    landmarks = scattered_landmarks(map, world->landmarks_per_m, world->highest_landmark_m);
  return std::make_shared<Arena>(std::move(map), world->obstacles, std::move(landmarks));
}

Mission load_mission(const MissionConfig& config, const Location& root, const Arena& arena,
                     const AidSensors& sensors) {
  const Location at = root / "mission";
  Mission mission = {config};
  std::vector<Eigen::Vector2d>& route_m = mission.route_map_m;
  if (config.route_file) route_m = io::read_route_csv(*config.route_file);
  const auto repeats = std::ranges::unique(route_m);
  route_m.erase(repeats.begin(), repeats.end());
  if (at.has("laps") && std::ssize(route_m) < (mission.laps > 0 ? 3 : 2))
    throw at.error("route", "must have two different points, or three for laps");

  mission.map = config.map_file ? load_map(*config.map_file, root) : arena.map();
  mission.landmarks = believed_landmarks(config, root, arena);
  choose_aids(at, sensors, mission);
  return mission;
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
