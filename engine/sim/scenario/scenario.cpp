#include "navforge/engine/sim/scenario/scenario.hpp"

#include <set>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/orbits/utc.hpp"
#include "navforge/engine/sim/car/simulated_car.hpp"
#include "navforge/engine/sim/motion/load/load_trajectory.hpp"
#include "navforge/engine/sim/sensors/camera/place_landmarks.hpp"
#include "navforge/engine/sim/sky/load_sky.hpp"
#include "navforge/engine/sim/world/load/build_surroundings.hpp"

namespace navforge::sim {
namespace {

std::optional<GpsTime> given_start(const StageConfig& config, const Location& root) {
  const bool utc = config.start_utc.has_value();
  if (!utc && !config.start_gps_time) return std::nullopt;
  const std::optional<CalendarTime> given = parse_calendar(utc ? *config.start_utc : *config.start_gps_time);
  const LeapTable leaps(config.sky.settings.extra_leap_second);
  const GpsTime time = !given ? GpsTime{} : utc ? leaps.gps_time(*given) : gps_time_from_gps_calendar(*given);
  // Going back catches a second 60 that is no leap second.
  if (!given || *given != (utc ? leaps.utc_calendar(time) : gps_calendar(time)) || time.week() < 1) {
    throw root.error(
        utc ? "start_utc" : "start_gps_time",
        R"(must be a real date and time from 1980-01-14 to 2199, such as "2022-01-01T02:00:24")");
  }
  return time;
}

LoadedTrajectory prepare_mission(Scenario& scenario, const Location& root) {
  const ScenarioConfig& config = scenario.config;
  const Origin origin = settle_origin(config, root);
  const bool has_imu = config.sensor<ImuConfig>() != nullptr;
  const AidSensors sensors = {config.sensor<LidarConfig>() != nullptr,
                              config.sensor<CameraConfig>() != nullptr,
                              config.sensor<GpsConfig>() != nullptr && has_imu,
                              !config.channels.empty() && !config.channels[0].antenna.is_base && has_imu};
  scenario.mission = std::make_shared<Mission>(
      load_mission(*config.mission, root, *scenario.stage.arena, origin.place, sensors));
  const Mission& mission = *scenario.mission;
  scenario.car = std::make_shared<SimulatedCar>(config.vehicle, origin.place, mission.start);
  return {.trajectory = scenario.car->trajectory(),
          .origin = origin,
          .summary = fmt::format("a mission for `navforge drive`; the duration and sizes are its limits\n"
                                 "  goals: {}, points of route: {}, manual steps: {}\n",
                                 mission.goals.size(), mission.route_map_m.size(), mission.manual.size())};
}

int64_t settle_duration_ns(const Scenario& scenario, const Location& root) {
  constexpr double kParkedS = 60;
  const ScenarioConfig& config = scenario.config;
  const int64_t length_ns = scenario.stage.trajectory->duration_ns();
  const double usual_s = scenario.mission ? default_time_limit_s(*scenario.mission)
                         : length_ns > 0  ? seconds_from_ns(length_ns)
                                          : kParkedS;
  const int64_t duration_ns =
      ns_from_seconds(root.settle("duration_s", config.duration_s, usual_s, {1e-6, kSecondsPerWeek}));
  // A millisecond's grace, for a length that was copied from a message.
  if (config.trajectory && config.trajectory->file && duration_ns > length_ns + 1'000'000)
    throw root.error("duration_s",
                     fmt::format("must be at most {:.3f}, the length of the trajectory's file", usual_s));
  return duration_ns;
}

void check_file_names_differ(const std::vector<Sensor>& sensors) {
  std::set<std::string> seen;
  for (const Sensor& sensor : sensors) {
    for (const SensorFile& file : sensor.files) {
      const bool is_new = seen.insert(lower_case(file.name)).second;
      if (!is_new)
        throw InputError("two outputs of the scenario would both be written to {}; rename \"{}\"", file.name,
                         sensor.name);
    }
  }
}

void place_antennas(const ScenarioConfig& config, const Location& root, Stage& stage) {
  for (size_t i = 0; i < stage.antennas.size(); ++i)
    calibrate_antenna(config.sky.truth, root / "antennas" / i, stage.antennas[i]);
  if (!config.base) return;
  const Location at = root / "observables" / "base";
  calibrate_antenna(config.sky.truth, at,
                    stage.base.emplace(placed_base(*config.base, at, stage.origin.place)));
}

// Each step needs those before it: the motion, the sky above it, the surroundings, the channels, the sensors.
void build(Scenario& scenario) {
  const ScenarioConfig& config = scenario.config;
  const Location root(scenario.document);
  Stage& stage = scenario.stage;
  const std::optional<GpsTime> start = given_start(config, root);
  const std::shared_ptr<Arena> arena = load_arena(config.world, root);
  stage = {.seed = config.seed,
           .vehicle = config.vehicle,
           .antennas = config.antennas,
           .receiver_clock = config.receiver_clock,
           .arena = arena};

  LoadedTrajectory motion = config.mission ? prepare_mission(scenario, root) : load_trajectory(config, root);
  stage.origin = motion.origin;
  stage.trajectory = motion.trajectory;
  stage.gps_hidden = std::move(motion.gps_hidden);
  stage.duration_ns = settle_duration_ns(scenario, root);
  scenario.trajectory_summary = std::move(motion.summary);

  const LoadedSky sky = load_sky(config, root, start ? start : motion.start, stage.duration_ns);
  stage.sky = std::make_shared<gnss::Sky>(
      sky.sky->with_truth(load_true_sky(config, root, sky, stage.duration_ns, stage.origin.place))
          .with_run_start(sky.start)
          .with_route(route_of(*stage.trajectory, stage.duration_ns)));
  stage.start = sky.start;
  if (!start) root.fill_text("start_gps_time", to_string(sky.earliest_start));
  warn_if_few_in_view(config, sky, stage.trajectory->point_position_ecef_m(0, Eigen::Vector3d::Zero()));

  place_antennas(config, root, stage);
  build_surroundings(config, root, stage, *arena);
  if (scenario.mission && scenario.mission->knows == Knowledge::kBuildings) {
    const auto mission = std::make_shared<Mission>(*scenario.mission);
    mission->map = map_of_buildings(*mission, root, arena->scenery().town, stage.vehicle);
    scenario.mission = mission;
  }
  arena->set_landmarks(place_landmarks(config, root, stage));
  for (size_t i = 0; i < config.channels.size(); ++i)
    scenario.channels.push_back(with_levels(config.channels[i], root / "channels" / i, stage));

  SensorSetup setup = {stage, config, scenario.channels, root, scenario.sensors};
  const auto add_all = [&](const auto& configs) {
    for (const auto& sensor : configs) add_sensor(sensor, setup);
  };
  std::apply([&](const auto&... configs) { (add_all(configs), ...); }, config.sensor_configs);
  check_file_names_differ(scenario.sensors);
}

}  // namespace

Scenario build_scenario(ScenarioConfig config, config::Document document) {
  Scenario scenario = {config, document};
  build(scenario);

  // A navigation file's own leap second is known only after the dates in UTC have been read.
  const Stage& stage = scenario.stage;
  const std::optional<LeapSecond> added = stage.sky->leap_table().added();
  if (!added || config.sky.settings.extra_leap_second) return scenario;
  if (added->effective <= stage.start + stage.duration_ns + kNsPerSecond) {
    config.sky.settings.extra_leap_second = added;
    scenario = {std::move(config), std::move(document)};
    build(scenario);
  }
  scenario.config.sky.settings.extra_leap_second = added;
  const gnss::LeapNotice notice = gnss::leap_notice_at(added->effective, added);
  (Location(scenario.document) / "sky")
      .fill("leap_second",
            {{"week", notice.week}, {"day", notice.day}, {"gps_minus_utc_s", notice.future_s}});
  return scenario;
}

Scenario build_scenario(config::Document document) {
  ScenarioConfig config = read_config(document);
  return build_scenario(std::move(config), std::move(document));
}

}  // namespace navforge::sim
