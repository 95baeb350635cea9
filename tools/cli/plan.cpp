#include <cstring>

#include "commands.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/nav/planning/planner.hpp"

namespace navforge::cli {
namespace {

struct PlanArguments {
  std::string map;
  std::string from;
  std::string to;
  std::string vehicle = "car";
  double max_speed_mps = 3;
  bool quiet = false;
};

Pose2 parse_plan_pose(std::string_view flag, const std::string& text) {
  std::vector<std::optional<double>> values;
  for (size_t at = 0; at <= text.size();) {
    const size_t comma = std::min(text.find(',', at), text.size());
    values.push_back(parse_number(text.substr(at, comma - at)));
    at = comma + 1;
  }
  if (values.size() != 3 || !values[0] || !values[1] || !values[2])
    throw InputError("{} must be X,Y,YAW_DEG, such as 2,3.5,90, not {}", flag, excerpt(text));
  return {*values[0], *values[1], wrapped_rad(*values[2] * kRadPerDeg)};
}

[[noreturn]] void refuse_plan_end(std::string_view name, const Pose2& pose, const OccupancyGrid& map,
                                  const PlanArguments& arguments) {
  const Eigen::Array2d place = map.cells_from_map(pose.position_m());
  if ((place < 0).any() || (place >= Eigen::Array2d(map.width, map.height)).any())
    throw JobError("the {} is outside the map", name);
  const Occupancy cell = map.value_at(pose.position_m(), Occupancy::kUnknown);
  if (cell == Occupancy::kFree)
    throw JobError("the {} is inside a wall: the footprint of \"{}\" does not fit there", name,
                   arguments.vehicle);
  throw JobError("the {} is inside a wall{}", name,
                 cell == Occupancy::kUnknown ? ", or where the map is unknown" : "");
}

Vehicle vehicle_named(const std::string& name) {
  if (name == "car" || name == "tenth_scale") return name == "car" ? Vehicle{} : kTenthScaleVehicle;
  if (!std::filesystem::exists(name))
    throw InputError("--vehicle is {}; it must be car, tenth_scale or a scenario's file", excerpt(name));
  config::Document document = sim::load_document(name);
  // The car is to be driven, so its limits follow its size as they do in a mission.
  document.json = {{"version", document.json.value("version", config::Json())},
                   {"vehicle", document.json.value("vehicle", config::Json::object())},
                   {"mission", config::Json::object()}};
  return sim::read_config(document).vehicle;
}

void print_plan(const PlanArguments& arguments) {
  const Pose2 start = parse_plan_pose("--from", arguments.from);
  const Pose2 goal = parse_plan_pose("--to", arguments.to);
  if (!(arguments.max_speed_mps >= 0.01)) throw InputError("--max-speed must be at least 0.01 m/s");
  const OccupancyGrid map = io::read_ros_map(arguments.map);
  const planning::FreeSpace space(map, vehicle_named(arguments.vehicle));
  const planning::Plan plan = planning::plan_path(space, start, goal, arguments.max_speed_mps);
  if (plan.status == planning::PlanStatus::kStartInWall) refuse_plan_end("start", start, map, arguments);
  if (plan.status == planning::PlanStatus::kGoalInWall) refuse_plan_end("goal", goal, map, arguments);
  if (!plan.found())
    throw JobError("the goal is unreachable: no path was found for \"{}\"", arguments.vehicle);

  std::string rows = path_csv().header() + "\n";
  int cusps = 0;
  int gear = plan.path[0].gear;
  for (const planning::PathPoint& point : plan.path) {
    const Pose2& pose = point.map_T_body;
    rows += fmt::format("{:.4f},{:.4f},{:.3f},{},{:.5f},{:.3f},{:.3f},{:.4f},{:.3f},{:.3f}\n", pose.x_m,
                        pose.y_m, pose.yaw_rad / kRadPerDeg, point.gear, point.curvature_per_m,
                        std::atan(point.curvature_per_m * space.vehicle().wheelbase_m) / kRadPerDeg,
                        point.speed_mps, point.distance_m, point.t_s, point.gap_m);
    cusps += point.gear != gear ? 1 : 0;
    gear = point.gear;
  }
  if (std::fwrite(rows.data(), 1, rows.size(), stdout) != rows.size())
    throw JobError("cannot write standard output: {}", std::strerror(errno));
  if (!arguments.quiet)
    fmt::print(stderr, "{:.1f} m in {:.1f} s; changes of gear: {}\n", plan.path.back().distance_m,
               plan.path.back().t_s, cusps);
}

}  // namespace

CsvFile path_csv() {
  return {
      "navforge plan",
      "`navforge plan` prints a path to standard output. The first and last rows are the start and the goal.",
      {{"x_m,y_m,yaw_deg", "The pose of the rear axle's middle, in the map frame."},
       {"gear", "1 forwards, or -1 in reverse; a cusp is two rows at one pose."},
       {"curvature_per_m,steering_deg",
        "The curvature and the steering angle, positive with the wheels to the left in either gear."},
       {"speed_mps", "The speed, negative in reverse."},
       {"distance_m,t_s", "The distance and the time since the start, with time to steer at each cusp."},
       {"gap_m", "The distance from the footprint to the nearest wall, up to the comfortable gap."}}};
}

void add_plan_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("plan", "Plan a car's path on a map, and print it as CSV");
  auto& arguments = runs_with(command, print_plan);
  command.add_option("MAP", arguments.map, "A ROS map's YAML file")->required();
  add_value(command, "--from", arguments.from, "X,Y,YAW_DEG",
            "The start, as the pose of the rear axle's middle in the map frame")
      ->required();
  add_value(command, "--to", arguments.to, "X,Y,YAW_DEG", "The goal, in the same form")->required();
  add_value(command, "--vehicle", arguments.vehicle, "NAME",
            "car, tenth_scale, or a scenario whose vehicle to take")
      ->capture_default_str();
  add_value(command, "--max-speed", arguments.max_speed_mps, "M/S", "The highest speed")
      ->capture_default_str();
  command.add_flag("-q,--quiet", arguments.quiet, "Print no summary; warnings and errors still show");
}

}  // namespace navforge::cli
