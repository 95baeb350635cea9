#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/scenario/stage_config.hpp"
#include "navforge/engine/sim/sensors/lidar/lidar.hpp"
#include "navforge/engine/sim/sensors/lidar/point_cloud.hpp"

namespace navforge::sim {
namespace {

LidarRings read_rings(const Keys& keys, int64_t count, const Mount& level_mount) {
  std::vector<double> given_deg = keys.numbers(
      "elevation_deg", {-90, 90}, {"Of the lowest and the highest ring, or of each ring.", "`[-25, 15]`"});
  if (!keys.has("elevation_deg")) given_deg = {-25, 15};
  keys.check(std::ssize(given_deg) == count || (given_deg.size() == 2 && count > 1), "elevation_deg",
             "must be [lowest, highest], or have a number for each ring");
  LidarRings rings = {.mount = level_mount};
  for (int64_t ring = 0; ring < count; ++ring) {
    const double share = static_cast<double>(ring) / std::max(1.0, static_cast<double>(count - 1));
    rings.elevations_rad.push_back(kRadPerDeg * (std::ssize(given_deg) == count
                                                     ? given_deg[ring]
                                                     : std::lerp(given_deg[0], given_deg[1], share)));
  }
  const auto turn = [&](std::string_view key, const Eigen::Vector3d& axis, config::Help help) {
    rings.mount.body_R_sensor *=
        Eigen::AngleAxisd(keys.number(key, 0, kAngleDeg, help) * kRadPerDeg, axis).matrix();
  };
  turn("pitch_deg", Eigen::Vector3d::UnitY(), "It tips the rings' front down, after `yaw_deg`.");
  turn("roll_deg", Eigen::Vector3d::UnitX(), "It then raises their left side.");
  rings.files = keys.choice<LidarRings::Files>(
      "files", "bin", {"bin", "ply", "none"},
      "The format of each scan in the folder `lidar`: KITTI's, or PLY with each point's time and ring.");
  return rings;
}

}  // namespace

void read_sensor(const Keys& root, StageConfig& stage, std::vector<LidarConfig>& configs) {
  const auto keys =
      root.optional_object("lidar",
                           "A scanner, which needs `world`, `surroundings` or `rings`. A mission "
                           "with a map and somewhere to go adds one.");
  if (!keys) return;
  const std::optional<int64_t> rings = keys->optional_integer(
      "rings", {1, 128}, {"With these it also gives 3D points.", "only the level scan"});
  root.check(stage.world || rings || stage.surroundings, "world", "must be given, for the lidar to see");
  LidarConfig& lidar = configs.emplace_back();
  lidar.rate_hz =
      keys->number("rate_hz", rings ? 10 : 20, {1, 100},
                   {"Turns a second, counter-clockwise. Each beam is measured from where the car then is.",
                    "20, or 10 with `rings`"});
  keys->number("noise_m", &lidar.noise_m, {0, 1}, "White noise on each range.");
  lidar.dropout_share = keys->number("dropout_percent", 100 * lidar.dropout_share, {0, 100},
                                     "The share of beams that give nothing.") /
                        100;
  const Eigen::Vector3d place_m =
      keys->vector3("position_m", Eigen::Vector3d(0, 0, rings ? 1.5 : 0), {-50, 50},
                    {"Its place in the body frame.", "`[0, 0, 0]`, or `[0, 0, 1.5]` with `rings`"});
  const int64_t beams = keys->integer("beams", rings ? 1875 : 541, {2, 10'000},
                                      {"In each scan and ring.", "541, or 1875 with `rings`"});
  const double field_deg =
      keys->number("field_deg", rings ? 360 : 270, {1, 360},
                   {"The beams' spread, centred on its x axis.", "270, or 360 with `rings`"});
  const double step_deg = field_deg / static_cast<double>(field_deg == 360 ? beams : beams - 1);
  lidar.height_m = place_m.z();
  lidar.layout = {
      .beam_ns = ns_from_seconds(step_deg / 360 / lidar.rate_hz),
      .body_T_lidar = {place_m.x(), place_m.y(),
                       keys->number("yaw_deg", 0, kAngleDeg, "It turns it counter-clockwise.") * kRadPerDeg},
      .first_angle_rad = -field_deg / 2 * kRadPerDeg,
      .angle_step_rad = step_deg * kRadPerDeg,
      .max_range_m = keys->number("max_range_m", rings ? 100 : 30, {0.1, 500},
                                  {"Beyond it there is no return.", "30, or 100 with `rings`"}),
      .ranges_m = std::vector<float>(beams)};
  if (!rings) keys->refuse({"elevation_deg", "pitch_deg", "roll_deg", "files"}, "applies only with rings");
  if (keys->applies(rings.has_value()))
    lidar.rings = read_rings(*keys, rings.value_or(2), lidar.level_mount());
}

streams::RowLayout LidarConfig::columns() const {
  struct {
    int64_t t_ns;
    float first_range_m;
  } const r = {};
  std::string names = "r0_m";
  for (size_t beam = 1; beam < layout.ranges_m.size(); ++beam) names += fmt::format(",r{}_m", beam);
  streams::RowLayout rows = streams::layout_of(
      r, {{"t_ns", r.t_ns, streams::seconds("t_s", layout.t_ns - layout.end_ns()),
           "The time of the scan's first beam."},
          {"ranges_m",
           r.first_range_m,
           {names, 3},
           "Each beam's range, counter-clockwise; a dropout is empty, and no return is `inf`."}});
  rows.row_bytes = words_per_scan() * sizeof(ScanWord);
  rows.columns[1].shape = {layout.ranges_m.size()};
  return rows;
}

void add_sensor(const LidarConfig& config, SensorSetup& setup) {
  const double bytes_per_s = 6.3 * config.rate_hz * static_cast<double>(config.layout.ranges_m.size());
  setup.sensors.push_back({"lidar",
                           [config, stage = setup.stage](kernels::Backend) {
                             return std::make_unique<LidarSource>(config, stage.arena, stage.trajectory,
                                                                  stage.origin.place, stage.seed);
                           },
                           config.columns(),
                           {csv_file("lidar.csv", config.columns(), bytes_per_s)}});
  if (config.rings) setup.sensors.push_back(point_cloud_sensor(config, setup.stage));
}

std::vector<CsvFile> describe_files(const LidarConfig& /*kind*/) {
  LidarConfig lidar;
  lidar.layout.ranges_m.resize(3);
  return {{"lidar.csv",
           "A run with `lidar` writes a row for each scan, and scan n ends at n / `rate_hz`. The file has a "
           "range column for each of\nthe `beams`, of which the table shows the first three.",
           lidar.columns().in_csv()}};
}

}  // namespace navforge::sim
