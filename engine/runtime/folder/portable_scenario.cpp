#include "navforge/engine/runtime/folder/portable_scenario.hpp"

#include <functional>
#include <nlohmann/json.hpp>

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::runtime {
namespace {

using PathText = std::function<std::string(const std::filesystem::path&)>;

// The scenario's reader wrote each path back as it is among the inputs.
void replace_paths(config::Json& value, const sim::Scenario& scenario, const PathText& text_of) {
  if (value.is_structured()) {
    for (config::Json& member : value) replace_paths(member, scenario, text_of);
  } else if (value.is_string() && value.get_ref<const std::string&>().starts_with('/')) {
    const auto input = std::ranges::find(scenario.document.inputs, config::json_text(value),
                                         [](const auto& path) { return config::json_text(path.string()); });
    if (input != scenario.document.inputs.end()) value = text_of(*input);
  }
}

config::Json mount_keys(const Mount& mount) {
  const Eigen::Vector3d& at_m = mount.position_body_m;
  const Eigen::Vector3d ypr_deg = mount.body_R_sensor.eulerAngles(2, 1, 0) / kRadPerDeg;
  return {{"position_m", {at_m.x(), at_m.y(), at_m.z()}}, {"rpy_deg", {ypr_deg[2], ypr_deg[1], ypr_deg[0]}}};
}

// Those that stand for its Kalibr file.
config::Json camera_keys(const sim::CameraConfig& config) {
  const Camera& camera = config.camera;
  config::Json keys = mount_keys(
      {camera.mount.position_body_m, camera.mount.body_R_sensor * sim::flu_R_optical().transpose()});
  keys.update({{"model", camera.is_fisheye ? "fisheye" : "pinhole"},
               {"width_px", camera.width_px},
               {"height_px", camera.height_px},
               {"fx_px", camera.fx_px},
               {"fy_px", camera.fy_px},
               {"cx_px", camera.cx_px},
               {"cy_px", camera.cy_px},
               {"k1", camera.k1},
               {"k2", camera.k2},
               {"time_offset_s", config.time_offset_s}});
  keys.update(camera.is_fisheye ? config::Json{{"k3", camera.k3}, {"k4", camera.k4}}
                                : config::Json{{"p1", camera.p1}, {"p2", camera.p2}});
  return keys;
}

void use_stored_keys(config::Json& sensors, const config::Json& by_name, bool may_drop_kalibr) {
  for (config::Json& sensor : sensors) {
    if (!sensor.is_object() || !sensor["name"].is_string()) continue;
    const auto keys = by_name.find(sensor["name"].get<std::string>());
    const bool is_stored = keys != by_name.end() && keys->is_object();
    if (is_stored) sensor.update(*keys);
    if (is_stored || may_drop_kalibr) sensor.update({{"kalibr", nullptr}, {"kalibr_entry", nullptr}});
  }
}

}  // namespace

nlohmann::ordered_json portable_scenario(const sim::Scenario& scenario, const std::filesystem::path& folder) {
  config::Json stored = {{"scenario", scenario.document.json}};
  config::Json mounts;
  const std::vector<sim::ImuConfig>& imus = scenario.config.sensors<sim::ImuConfig>();
  for (size_t i = 0; i < imus.size(); ++i) {
    if (stored["scenario"]["imus"][i].value("kalibr", config::Json()).is_null()) continue;
    mounts[imus[i].name] = mount_keys(imus[i].mount);
  }
  config::Json calibrations;
  for (const sim::ListedCameraConfig& listed : scenario.config.sensors<sim::ListedCameraConfig>()) {
    if (listed.kalibr)
      calibrations[listed.config.name] = camera_keys(listed.calibrated(scenario.config.imu_mount));
  }
  // A link to a file keeps its own name and neighbours, as readers go by both.
  const std::filesystem::path base = absolute(folder.empty() ? "." : folder);
  replace_paths(stored, scenario, [&](const std::filesystem::path& path) {
    return (relative(path.parent_path(), base) / path.filename()).lexically_normal().string();
  });
  if (!mounts.is_null()) stored["imu_mounts"] = mounts;
  if (!calibrations.is_null()) stored["camera_calibrations"] = calibrations;
  return config::Json::parse(config::json_text(stored));
}

sim::ScenarioConfig stored_config(const config::Json& stored, const std::filesystem::path& folder,
                                  ImuMounts need) {
  config::Document document = {stored.value("scenario", config::Json()), folder};
  if (!document.json.is_object()) throw InputError("the run's scenario is missing");
  use_stored_keys(document.json["imus"], stored.value("imu_mounts", config::Json()),
                  need == ImuMounts::kNotNeeded);
  use_stored_keys(document.json["cameras"], stored.value("camera_calibrations", config::Json()), false);
  return sim::read_config(document);
}

// The motion is sampled, as that of a live run or a drive by hand is in no key or file.
std::string truth_id(const sim::Scenario& scenario) {
  constexpr int64_t kSamples = 1000;
  const sim::Stage& stage = scenario.stage;
  std::string text = fmt::format("{} {}", stage.start.ns, stage.seed);
  const auto add = [&](const Eigen::Vector3d& place_m) {
    for (const double metres : place_m) text += fmt::format(" {}", std::llround(metres * 1e3));
  };
  for (const sim::Antenna& antenna : stage.antennas) add(antenna.mount.position_body_m);
  for (int64_t i = 0; i < kSamples; ++i)
    add(stage.trajectory->point_position_ecef_m(stage.duration_ns * i / kSamples, Eigen::Vector3d::Ones()));
  return short_digest(text);
}

std::string run_id(const sim::Scenario& scenario) {
  config::Json document = config::Json::parse(config::json_text(scenario.document.json));
  replace_paths(document, scenario, [](const std::filesystem::path& path) {
    return is_regular_file(path) ? std::to_string(crc32_of_file(path)) : "";
  });
  document.erase("truth");  // how often it is written down changes no sensor
  document.erase("requirements");
  const nlohmann::json sorted = nlohmann::json::parse(document.dump());
  return truth_id(scenario) + "-" + short_digest(NAVFORGE_VERSION + sorted.dump());
}

// FNV-1a, which unlike std::hash is the same in every build.
std::string short_digest(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:012x}", (hash ^ hash >> 48) & 0xffffffffffff);
}

}  // namespace navforge::runtime
