#include "navforge/engine/sim/scenario/scenario_config.hpp"

#include "navforge/engine/config/declaration.hpp"
#include "navforge/engine/core/base/text_file.hpp"

namespace navforge::sim {
namespace {

// A mission needs wheels, and a lidar if it has a map to localise on and names no other way.
void add_mission_sensors(const Keys& root, StageConfig& stage) {
  if (!root.has("mission")) return;
  root.fill("odometer", config::Json::object());
  const bool has_walls = (stage.world && stage.world->map) || stage.mission->knows != Knowledge::kMap;
  if (stage.mission->has_job() && has_walls &&
      (!stage.mission->localize_with || stage.mission->knows == Knowledge::kNothing)) {
    root.fill("world", config::Json::object());
    if (!stage.world) stage.world = read_world(root);
    root.fill("lidar", config::Json::object());
  }
}

std::optional<BagStorage> read_bag_storage(const Keys& root) {
  const config::Help help = {"It also writes the sensors as a ROS 2 bag. `true` is `sqlite3`.", "`false`"};
  if (root.applies(root.is_text("rosbag"))) {
    if (const auto storage = root.optional_choice<BagStorage>("rosbag", {"sqlite3", "mcap"}, help))
      return storage;
  }
  return root.flag("rosbag", false, help) ? std::optional(BagStorage::kSqlite) : std::nullopt;
}

ScenarioConfig read_root(const Keys& root) {
  ScenarioConfig c;
  root.integer("version", kRequired, {1, 1}, "The version of this format.");
  root.number("seed", &c.seed, {0, 0x1p53},
              "It is behind all noise. Each sensor's noise depends on the seed and its own name alone.");
  c.rosbag = read_bag_storage(root);
  if (const auto flat = root.optional_object(
          "flat_earth",
          {"The IMUs then sense no rotation of the Earth, and gravity is straight down the map's z "
           "axis everywhere, as most visual and lidar estimators assume.",
           "the real Earth"}))
    c.flat_gravity_mps2 = flat->number("gravity_mps2", 9.81, {0, 100}, "Its size.");
  c.antennas = read_antennas(root);
  c.channels = read_channels(root, c.antennas[0].name);
  for (const Channel& channel : c.channels)
    c.signals_in_use.insert(c.signals_in_use.end(), channel.signals.begin(), channel.signals.end());
  c.world = read_world(root);
  c.vehicle = read_vehicle(root);
  c.origin = read_origin(root);
  c.mission = read_mission(root, c.vehicle);
  c.trajectory = read_trajectory(root);
  add_mission_sensors(root, c);

  c.duration_s =
      root.optional_number("duration_s", {1e-6, kSecondsPerWeek},
                           {"It is no longer than a recorded trajectory. For a mission it is a time limit.",
                            "the trajectory's length, 60 if parked, or 600 more than a mission should need"});
  root.reserve("duration_s");
  c.sky = read_sky(root);
  c.start_gps_time = root.optional_text(
      "start_gps_time", {"Such as `2022-01-01T02:00:24`. Decimals are allowed.",
                         "the first date in the trajectory's file, or else one that suits the sky"});
  c.start_utc = root.optional_text("start_utc", "The start in UTC, in place of `start_gps_time`.");
  root.check(!c.start_utc || !c.start_gps_time, "start_utc",
             "must be left out where start_gps_time is given");
  if (!c.start_utc) root.reserve("start_gps_time");
  c.random_start_s = root.optional_number("random_start_s", {0, kSecondsPerWeek},
                                          {"The run starts later than that by a time that is drawn from the "
                                           "seed, in whole milliseconds up to this.",
                                           "0"})
                         .value_or(0);
  c.surroundings = read_surroundings(root, c.vehicle.wheel_radius_m);
  std::apply([&](auto&... configs) { (read_sensor(root, c, configs), ...); }, c.sensor_configs);
  connect_antennas(root, c.antennas, c.base ? &c.base->antenna : nullptr, c.channels);
  c.requirements = read_requirements(root);
  return c;
}

const config::Declaration& declared_keys() {
  static const config::Declaration declared = Keys::declare(read_root);
  return declared;
}

}  // namespace

config::Document parse_document(std::string_view text, std::span<const std::string> settings,
                                const std::filesystem::path& file) {
  config::Json json = config::parse_object(text, file.string());
  if (json.contains("format_version") && json.contains("scenario") && json["scenario"].is_object())
    json = config::Json(json["scenario"]);
  for (const std::string& setting : settings) config::apply_setting(json, setting);
  return {std::move(json), file.parent_path()};
}

config::Document load_document(const std::filesystem::path& file, std::span<const std::string> settings) {
  config::Document document =
      parse_document(TextFile(file, config::kScenarioLimitMib).text(), settings, file);
  document.inputs.push_back(file);
  return document;
}

ScenarioConfig read_config(config::Document& document) {
  // First, as another version would have other keys.
  if (document.json.value("version", config::Json()) != 1)
    throw Location(document).error("version", "must be 1, the only scenario version that this release reads");
  return read_root(Keys(document, &declared_keys()));
}

std::string scenario_schema() { return json_schema(declared_keys(), "navforge scenario"); }

std::string scenario_key_reference() {
  return "# Scenario keys\n\n"
         "This page lists every key of a [scenario](../scenario.md). `navforge schema --markdown` writes it "
         "from the code that\n"
         "reads them. Where a key takes a list of texts, one text stands for a list of one.\n" +
         key_tables(declared_keys());
}

}  // namespace navforge::sim
