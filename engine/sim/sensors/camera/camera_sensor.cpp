#include "navforge/engine/sim/car/landmarks.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/scenario/stage_config.hpp"
#include "navforge/engine/sim/sensors/camera/feature_camera.hpp"

namespace navforge::sim {

void read_sensor(const Keys& root, StageConfig& stage, std::vector<CameraConfig>& configs) {
  const auto keys = root.optional_object(
      "camera",
      "It reports the nearest 128 landmarks of `world` that nothing hides, and never mistakes one for "
      "another. With no `world`, it is only a mount. With no `rpy_deg`, it looks forward.");
  if (!keys) return;
  stage.camera_mount = read_mount(*keys);
  if (!keys->applies(stage.world.has_value())) return;
  CameraConfig& config = configs.emplace_back();
  Camera& camera = config.camera;
  camera.mount = {stage.camera_mount.position_body_m, stage.camera_mount.body_R_sensor * flu_R_optical()};
  keys->number("rate_hz", &config.rate_hz, {0.1, 200}, "Frames a second.");
  keys->number("max_range_m", &config.max_range_m, {0.1, 1000}, "How far it sees.");
  keys->number("width_px", &camera.width_px, {16, 20'000}, "Of the image.");
  keys->number("height_px", &camera.height_px, {16, 20'000}, "Of the image.");
  camera.fx_px = keys->number("fx_px", camera.width_px * 0.625, {1, 1e5},
                              {"The focal length across.", "0.625 of the width"});
  camera.fy_px = keys->number("fy_px", camera.fx_px, {1, 1e5}, {"The focal length down.", "`fx_px`"});
  camera.cx_px = keys->number("cx_px", (camera.width_px - 1) / 2.0, {0, 20'000},
                              {"The principal point's column.", "the middle"});
  camera.cy_px = keys->number("cy_px", (camera.height_px - 1) / 2.0, {0, 20'000}, {"Its row.", "the middle"});
  for (const auto& [key, term] :
       {std::pair("k1", &camera.k1), {"k2", &camera.k2}, {"p1", &camera.p1}, {"p2", &camera.p2}})
    keys->number(key, term, {-1, 1}, "A term of OpenCV's distortion.");
  keys->number("noise_px", &camera.noise_px, {0, 100}, "White noise on each coordinate.");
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
  const Stage& stage = setup.stage;
  // A mission's car drives on the map's plane. Any other trajectory may climb, and the landmarks follow it.
  std::shared_ptr<const Arena> arena = stage.arena;
  if (!setup.config.mission) {
    const double reach_m = 1.25 * (config.max_range_m + config.camera.mount.position_body_m.norm());
    const int64_t length_ns = std::max(stage.duration_ns, stage.trajectory->duration_ns());
    arena = std::make_shared<Arena>(
        arena->map(), arena->obstacles(),
        grounded_landmarks(arena->landmarks(), *stage.trajectory, length_ns, stage.origin.place, reach_m));
  }
  constexpr double kFrameBytes = 20 * 28;
  setup.sensors.push_back({"camera",
                           [=](kernels::Backend) {
                             return std::make_unique<CameraSource>(config, arena, stage.trajectory,
                                                                   stage.origin.place, stage.seed);
                           },
                           camera_columns(),
                           {csv_file("camera.csv", camera_columns(), kFrameBytes * config.rate_hz)}});
}

std::vector<CsvFile> describe_files(const CameraConfig& /*kind*/) {
  return {{"camera.csv", "A run with `camera` and `world` writes a row for each landmark that a frame shows.",
           camera_columns().in_csv()}};
}

}  // namespace navforge::sim
