#include "navforge/engine/sim/car/car_config.hpp"

#include "navforge/engine/sim/car/simulated_car.hpp"

namespace navforge::sim {
namespace {

constexpr double kFastestCarMps = 150;

Obstacle read_obstacle(const Keys& keys) {
  constexpr Range kSizeM = {0.01, 1000};
  constexpr std::string_view kPath = "must list points, [[x, y], ...]";
  const RunSpan span = read_run_span(keys);
  Obstacle obstacle = {.from_ns = span.from_ns, .to_ns = span.to_ns};
  const bool moves = keys.has("path_m");
  keys.check(moves != keys.has("position_m"), "position_m", "must be given, or else path_m");
  const std::vector<double> place_m = keys.numbers("position_m", kOnMapM, "Where it stands, `[x, y]`.");
  obstacle.path_m = read_points(keys, "path_m", kPath, "Or else points along which it goes to and fro.");
  if (place_m.size() == 2) obstacle.path_m = {{place_m[0], place_m[1]}};
  keys.check(!obstacle.path_m.empty(), moves ? "path_m" : "position_m",
             moves ? kPath : "must be two numbers, [x, y]");
  if (keys.applies(moves)) obstacle.speed_mps = keys.number("speed_mps", 1, {0, 100}, "Along its path.");

  if (keys.applies(!keys.has("size_m")))
    obstacle.radius_m = keys.number("radius_m", 0.25, kSizeM, "Of a disc.");
  if (keys.applies(keys.has("size_m"))) {
    const std::vector<double> size_m = keys.numbers("size_m", kSizeM, "It makes it a box of `[x, y]`.");
    keys.check(size_m.size() == 2 && !keys.has("radius_m"), "size_m",
               "must be two numbers, [x, y], with no radius_m");
    if (size_m.size() == 2) obstacle.size_m = {size_m[0], size_m[1]};
    obstacle.yaw_rad = keys.number("yaw_deg", 0, kAngleDeg, "It turns a box counter-clockwise.") * kRadPerDeg;
  }
  obstacle.height_m = keys.optional_number(
      "height_m", kSizeM, {"Above the ground. With it, the obstacle also shades satellites.", "any height"});
  return obstacle;
}

Pose2 pose_from(const Keys& mission, std::string_view key, const std::vector<double>& values) {
  if (values.size() != 3) throw mission.error(key, "must give each pose as [x_m, y_m, yaw_deg]");
  return {values[0], values[1], wrapped_rad(values[2] * kRadPerDeg)};
}

Pose2 read_pose(const Keys& mission, std::string_view key, config::Help help) {
  const std::vector<double> values = mission.numbers(key, kOnMapM, help);
  return mission.has(key) ? pose_from(mission, key, values) : Pose2();
}

std::vector<ManualStep> read_manual_steps(const Keys& mission, const Vehicle& vehicle) {
  std::vector<ManualStep> steps;
  double free_s = 0;
  for (const Keys& keys : mission.objects(
           "manual", kMostEvents, "Commands by hand. They override autonomy, which resumes 0.3 s later.")) {
    const auto within = [&](std::string_view key, double any_vehicles, double this_vehicles,
                            config::Help help) {
      const double most = keys.has(key) ? this_vehicles : any_vehicles;
      return keys.number(key, 0, {-most, most}, help);
    };
    const double from_s = keys.number("from_s", free_s, {std::max(0.0, free_s - 1e-6), kSecondsPerWeek},
                                      {"When it begins.", "the last one's end"});
    free_s = from_s + keys.number("duration_s", kRequired, {0.001, kSecondsPerWeek}, "How long it lasts.");
    steps.push_back(
        {ns_from_seconds(from_s), ns_from_seconds(free_s),
         within("speed_mps", kFastestCarMps, vehicle.max_speed_mps,
                "Within the vehicle's limit, and negative in reverse."),
         within("steering_deg", 80, vehicle.max_steering_deg,
                "Within the vehicle's limit, and positive to the left.") *
             kRadPerDeg,
         keys.flag("guard", true, "The car slows and stops for what its lidar sees in its way.")});
  }
  return steps;
}

}  // namespace

std::optional<WorldConfig> read_world(const Keys& root) {
  const auto keys = root.optional_object(
      "world", "The walls and obstacles that the lidar and the camera see, and that the car can hit.");
  if (!keys) return std::nullopt;
  WorldConfig world = {keys->optional_path(
      "map",
      {"A ROS map's YAML file. Occupied cells are solid squares, and all else is floor.", "open ground"})};
  world.wall_height_m = keys->optional_number(
      "wall_height_m", {0.01, 1000},
      {"Of the map's walls, above the ground. With it, they also shade and reflect satellites' signals.",
       "any height"});
  keys->check(!world.wall_height_m || world.map, "wall_height_m", "applies only with map");
  world.terrain = keys->optional_choice<TerrainKind>(
      "terrain", {"trajectory", "level", "none"},
      {"The ground that cameras and a lidar with rings see. It follows the trajectory, or is level under its "
       "lowest point, which suits a drone.",
       "`trajectory` with buildings or rings, or else `none`"});
  world.street_detail =
      keys->optional_flag("street_detail", {"Windows in the walls, and parked cars, posts and trees beside a "
                                            "trajectory. Only cameras and a lidar with rings see them.",
                                            "`true` with a file of footprints"});
  for (const Keys& entry :
       keys->objects("obstacles", 256, "Discs and boxes that no map has. They do not avoid the car."))
    world.obstacles.push_back(read_obstacle(entry));
  world.has_landmarks = root.has("camera") || root.has("cameras") || keys->has("landmarks");
  if (keys->applies(world.has_landmarks)) {
    const Keys landmarks =
        keys->object("landmarks", "Fixed points for the cameras. They do not depend on the seed.");
    landmarks.number("per_m", &world.landmarks_per_m, {0, 20}, "For each metre of wall.");
    landmarks.number(
        "highest_m", &world.highest_landmark_m, {0, 100},
        "A map has no heights, so this counts from the nearest place that the trajectory passes.");
    world.landmarks_file = landmarks.optional_path(
        "file", "A CSV file of `id,x_m,y_m,z_m` in the map frame, in place of those on the walls.");
    const bool has_others = world.map || world.landmarks_file || root.has("mission");
    world.landmarks_in_view = static_cast<int>(
        landmarks.integer("in_view", has_others ? 0 : 100, {0, 128},
                          {"More are placed along the trajectory, so that each camera sees this many.",
                           "100; 0 with a `map`, a `file` or a `mission`"}));
    landmarks.check(world.landmarks_in_view == 0 || !root.has("mission"), "in_view",
                    "must be 0 with a mission, whose path is not known beforehand");
  }
  return world;
}

std::optional<MissionConfig> read_mission(const Keys& root, const Vehicle& vehicle) {
  const auto given = root.optional_object("mission",
                                          "What `navforge drive` is to do, in place of a trajectory. A pose "
                                          "is `[x_m, y_m, yaw_deg]` in the map frame.");
  if (!given) return std::nullopt;
  const Keys& keys = *given;
  root.check(!root.has("trajectory"), "trajectory", "must be left out where a mission drives the car");
  MissionConfig mission = {.start = read_pose(keys, "start", {"Where the car is.", "[0, 0, 0]"})};
  const config::Help told =
      "What the stack is told: `start`, another pose, or `unknown`. It stands still until it has a pose that "
      "what it senses bears out.";
  if (keys.applies(!keys.is_list("initial_pose")) &&
      keys.choice("initial_pose", "start", {"start", "unknown"}, told) == 0)
    mission.initial_pose = mission.start;
  if (keys.applies(keys.is_list("initial_pose")))
    mission.initial_pose = read_pose(keys, "initial_pose", told);
  for (const std::vector<double>& goal : keys.rows("goals", kOnMapM, "Poses, which are reached in turn."))
    mission.goals.push_back(pose_from(keys, "goals", goal));
  mission.skip_failed_goals =
      keys.flag("skip_failed_goals", false, "The car goes on after a goal that fails.");

  const config::Help route =
      "A line to follow before the goals: `[[x, y], ...]`, or a CSV file with the columns `x_m` and `y_m`.";
  if (keys.applies(keys.is_text("route"))) mission.route_file = keys.optional_path("route", route);
  if (keys.applies(!keys.is_text("route")))
    mission.route_map_m =
        read_points(keys, "route", "must be a CSV file, or list points as [[x, y], ...]", route);
  const auto read_places = [&](std::string_view key, std::string_view other, size_t size,
                               std::string_view form, config::Help help) {
    const Keys::Rows rows = keys.rows(key, {-360, 360}, help);
    keys.check(std::ranges::all_of(
                   rows, [&](const auto& row) { return row.size() == size && std::abs(row[0]) <= 90; }),
               key, fmt::format("must give each place as {}", form));
    keys.check(rows.empty() || (mission.goals.empty() && other == "goals") || !keys.has(other), key,
               fmt::format("cannot be given together with {}", other));
    return rows;
  };
  mission.goals_deg =
      read_places("goals_deg", "goals", 3, "[lat_deg, lon_deg, heading_deg]",
                  "Goals as `[lat, lon, heading]`, with the heading clockwise from true north.");
  mission.route_deg =
      read_places("route_deg", "route", 2, "[lat_deg, lon_deg]", "The route as `[[lat, lon], ...]`.");
  mission.corridor_m = keys.optional_number(
      "corridor_m", {0, 1e4},
      {"How far it may leave the route to go round something.", "three of its lengths, and at least 2.5"});
  if (keys.applies(keys.has("route") || keys.has("route_deg") || keys.has("laps")))
    keys.number("laps", &mission.laps, {0, 1000}, "Above zero, the route is a loop.");
  mission.manual = read_manual_steps(keys, vehicle);

  mission.max_speed_mps = std::min(mission.max_speed_mps, vehicle.max_speed_mps);
  keys.number("max_speed_mps", &mission.max_speed_mps,
              {0.05, keys.has("max_speed_mps") ? vehicle.max_speed_mps : kFastestCarMps},
              "Of autonomy and the keyboard, and at most the vehicle's. Autonomy also keeps to a speed from "
              "which it can stop within the lidar's range.");
  const double least_delay_s = seconds_from_ns(SimulatedCar::kLeastDelayNs);
  mission.command_delay_ns = ns_from_seconds(
      keys.number("command_delay_s", least_delay_s, {least_delay_s, 1}, "Of the link to the car."));
  keys.number("patience_s", &mission.patience_s, {0, 3600},
              "How long the car waits at a blocked road, or without a pose or scans.");
  mission.map_file = keys.optional_path("map", {"The ROS map that the stack believes.", "the world's"});
  mission.knows = keys.choice<Knowledge>("knows", "map", {"map", "buildings", "nothing"},
                                         "What the stack has beforehand: the map, a map drawn from the "
                                         "scenario's buildings, or nothing, and then it maps as it goes.");
  keys.check(mission.knows == Knowledge::kMap || !mission.map_file, "knows",
             R"(must be "map" where a map is given)");
  keys.check(mission.knows != Knowledge::kNothing || mission.initial_pose, "initial_pose",
             "must be known, with no map to find it on");
  mission.landmarks_file = keys.optional_path(
      "landmarks",
      {"A CSV file of `id,x_m,y_m,z_m`.", "`landmarks.csv` beside `map`; the world's without `map`"});
  const std::vector<size_t> aids = keys.choices(
      "localize_with", {}, kLocalizationAidNames,
      {"`gnss` is the GNSS/INS solution from `gps` and the first IMU, and `receiver` is that from the "
       "software receiver on the IF samples. With none, the pose is dead-reckoned.",
       "`lidar` and `camera` where they can be used, or else `gnss`; none without goals or a route"});
  if (keys.has("localize_with")) mission.localize_with = aids;
  return mission;
}

}  // namespace navforge::sim
