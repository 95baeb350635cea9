#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/io/map/point_csv.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/camera/feature_camera.hpp"

namespace navforge::sim {
namespace {

void read_frames(const Keys& keys, const Mount& mount, CameraConfig& config) {
  config.camera.mount = {mount.position_body_m, mount.body_R_sensor * flu_R_optical()};
  keys.number("rate_hz", &config.rate_hz, {0.1, 200}, "Frames a second.");
  keys.number("max_range_m", &config.max_range_m, {0.1, 1000}, "How far it sees.");
  keys.number("noise_px", &config.camera.noise_px, {0, 100}, "White noise on each coordinate.");
}

void read_lens_keys(const Keys& keys, Camera& camera) {
  keys.number("width_px", &camera.width_px, {16, 20'000}, "Of the image.");
  keys.number("height_px", &camera.height_px, {16, 20'000}, "Of the image.");
  camera.fx_px = keys.number("fx_px", camera.width_px * 0.625, {1, 1e5},
                             {"The focal length across.", "0.625 of the width"});
  camera.fy_px = keys.number("fy_px", camera.fx_px, {1, 1e5}, {"The focal length down.", "`fx_px`"});
  camera.cx_px = keys.number("cx_px", (camera.width_px - 1) / 2.0, {0, 1e5},
                             {"The principal point's column.", "the middle"});
  camera.cy_px = keys.number("cy_px", (camera.height_px - 1) / 2.0, {0, 1e5}, {"Its row.", "the middle"});
  for (const auto& [key, term] : {std::pair("k1", &camera.k1), {"k2", &camera.k2}})
    keys.number(key, term, {-10, 10}, "A term of OpenCV's distortion.");
  if (!keys.applies(!camera.is_fisheye)) return;
  for (const auto& [key, term] : {std::pair("p1", &camera.p1), {"p2", &camera.p2}})
    keys.number(key, term, {-10, 10}, "A term of OpenCV's distortion, for a pinhole.");
}

void read_listed_lens(const Keys& keys, Camera& camera) {
  camera.is_fisheye =
      keys.choice("model", "pinhole", {"pinhole", "fisheye"}, "The lens, as OpenCV models it.") == 1;
  read_lens_keys(keys, camera);
  if (!keys.applies(camera.is_fisheye)) return;
  for (const auto& [key, term] : {std::pair("k3", &camera.k3), {"k4", &camera.k4}})
    keys.number(key, term, {-10, 10}, "A term of OpenCV's distortion, for a fisheye.");
}

}  // namespace

void read_sensor(const Keys& root, StageConfig& stage, std::vector<CameraConfig>& configs) {
  const auto keys = root.optional_object(
      "camera",
      "It reports the nearest 128 landmarks of `world` that nothing hides, and never mistakes one for "
      "another. With no `world`, it is only a mount. With no `rpy_deg`, it looks forward.");
  if (!keys) return;
  stage.camera_mount = read_mount(*keys);
  if (!keys->applies(stage.world.has_value())) return;
  CameraConfig& config = configs.emplace_back();
  read_frames(*keys, stage.camera_mount, config);
  read_lens_keys(*keys, config.camera);
}

void read_sensor(const Keys& root, StageConfig& stage, std::vector<ListedCameraConfig>& configs) {
  for (const Keys& keys : root.objects("cameras", 64,
                                       "Cameras for a data set, which all see the same landmarks. With no "
                                       "`rpy_deg`, one looks forward.")) {
    config::Words names = names_of(stage.antennas);
    names.insert(names.end(), {"body", "camera", "lidar"});
    for (const auto& [imu, mount] : stage.frames) names.emplace_back(imu);
    for (const ListedCameraConfig& earlier : configs) names.emplace_back(earlier.config.name);
    ListedCameraConfig listed;
    CameraConfig& config = listed.config;
    config.name = read_new_name(keys, fmt::format("cam{}", configs.size()), names,
                                {"It names its file.", "`cam0`, `cam1` and so on"});
    read_frames(keys, read_mount(keys), config);
    listed.kalibr = keys.optional_path("kalibr",
                                       "A Kalibr camchain, which gives the lens, and the place on the first "
                                       "IMU or beside the chain's first camera.");
    if (keys.applies(keys.has("kalibr"))) {
      listed.kalibr_entry =
          keys.optional_text("kalibr_entry", {"The camera to take from that file.", "the file's next"});
      listed.kalibr_index = std::ranges::count_if(configs, [&](const ListedCameraConfig& earlier) {
        std::error_code missing;
        return earlier.kalibr && listed.kalibr && equivalent(*earlier.kalibr, *listed.kalibr, missing);
      });
    }
    if (keys.applies(!keys.has("kalibr"))) read_listed_lens(keys, config.camera);
    keys.number(
        "time_offset_s", &config.time_offset_s, {-10, 10},
        "A frame stamped t shows its middle row at t plus this. Kalibr's `timeshift_cam_imu` is added.");
    keys.number("readout_s", &config.readout_s, {0, 0.1},
                "How long a rolling shutter takes from the top row to the bottom one.");
    config.wrong_share = keys.number("wrong_match_percent", 0, {0, 100},
                                     "The share of features that are put at a random pixel.") /
                         100;
    configs.push_back(std::move(listed));
  }
}

streams::RowLayout camera_columns() {
  const FeatureRow r = {};
  streams::RowLayout layout = streams::layout_of(
      r, {{"t_ns", r.t_ns, streams::seconds(), "The time of the frame."},
          {"id", r.feature.id, {"id"}, "The landmark's number, which is the same in every frame."},
          {"u_px", r.feature.u_px, {"u_px", 3}, "The landmark's column and row in the image."},
          {"v_px", r.feature.v_px, {"v_px", 3}, kAsAbove}});
  layout.gather = streams::gather_with<CameraRecord>([](const CameraRecord& record, const auto& add) {
    for (const Feature& feature : std::span(record.slots).first(record.count))
      add(FeatureRow{record.t_ns, feature});
  });
  return layout;
}

void add_sensor(const CameraConfig& config, SensorSetup& setup) {
  constexpr double kFeatureBytes = 28;
  const bool is_first = std::ranges::none_of(setup.sensors, [](const Sensor& sensor) {
    return std::ranges::count(sensor.files, io::kLandmarksFileName, &SensorFile::name) > 0;
  });
  const double in_view = setup.config.world && setup.config.world->map ? 20 : 110;
  Sensor& sensor = setup.sensors.emplace_back(
      Sensor{config.name,
             [config, stage = setup.stage](kernels::Backend) {
               return std::make_unique<CameraSource>(config, stage.arena, stage.trajectory,
                                                     stage.origin.place, stage.seed);
             },
             camera_columns(),
             {csv_file(config.name + ".csv", camera_columns(), kFeatureBytes * in_view * config.rate_hz)},
             config.time_offset_s + config.readout_s / 2 > 0});
  if (!is_first) return;
  if (setup.config.mission && setup.stage.arena->landmarks().empty())
    warn(
        "the cameras will see nothing, as landmarks cannot be placed along a mission; give /world/map or "
        "/world/landmarks/file");
  sensor.files.push_back({io::kLandmarksFileName, 0,
                          [arena = setup.stage.arena](const SinkTarget& target) {
                            io::write_landmarks_csv(target.path, arena->landmarks());
                            return nullptr;
                          },
                          32.0 * static_cast<double>(setup.stage.arena->landmarks().size())});
}

void add_sensor(const ListedCameraConfig& config, SensorSetup& setup) {
  add_sensor(config.calibrated(setup.config.imu_mount), setup);
}

std::vector<CsvFile> describe_files(const CameraConfig& /*kind*/) {
  return {{"camera.csv",
           "A run with `camera` and `world` writes a row for each landmark that a frame shows. Each of "
           "`cameras` writes the\nsame columns under its own name.",
           camera_columns().in_csv()}};
}

std::vector<CsvFile> describe_files(const ListedCameraConfig& /*kind*/) { return {}; }

}  // namespace navforge::sim
