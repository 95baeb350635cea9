#include "navforge/engine/sim/sensors/camera/place_landmarks.hpp"

#include "navforge/engine/sim/car/landmarks.hpp"
#include "navforge/engine/sim/car/scene_view.hpp"
#include "navforge/engine/sim/sensors/camera/camera_view.hpp"
#include "navforge/kernels/core/random.hpp"

namespace navforge::sim {
namespace {

constexpr size_t kMostPlacedLandmarks = 10'000'000;

// So that landmarks.csv holds them exactly.
Eigen::Vector3d to_tenth_mm(const Eigen::Vector3d& place_m) { return (place_m * 1e4).array().round() / 1e4; }

// Goes along the trajectory. Where a camera has too few in view, it adds one behind a random pixel: in a town
// on the first surface there, and in the air if too few pixels have one. The scenario's seed is left out, as
// for those on a map's walls.
class LandmarkPlacer {
 public:
  LandmarkPlacer(std::vector<Landmark>& landmarks, const Arena& arena, double reach_m)
      : landmarks_(landmarks), arena_(arena), field_(reach_m) {
    for (const Landmark& landmark : landmarks) {
      field_.add(landmark);
      next_id_ = std::max(next_id_, int64_t{landmark.id} + 1);
    }
  }

  void fill(const CameraView& view, int wanted) {
    constexpr kernels::RandomStream kStream = kernels::named_stream(0, "landmarks/in_view");
    constexpr int64_t kBeforeObstaclesNs = -1;
    const SceneView scene(arena_, kBeforeObstaclesNs, view.eye_m, view.config->max_range_m);
    const auto is_seen = [&](const Landmark& landmark) {
      return view.pixel_of(landmark) && !scene.hides(view.eye_m, landmark.position_map_m);
    };
    const int tries_on_walls = arena_.scenery().town.empty() ? 0 : 6 * wanted;
    int seen = 0;
    field_.visit_near(view.eye_m,
                      [&](const Landmark& landmark) { seen += seen < wanted && is_seen(landmark) ? 1 : 0; });
    const int most_tries = tries_on_walls + 2 * (wanted - seen);
    for (int tries = 0; seen < wanted && tries < most_tries && next_id_ < INT32_MAX; ++tries) {
      const philox4x32_ctr_t words = kernels::random_words(kStream, draws_++);
      const Camera& camera = view.config->camera;
      const Eigen::Vector3d ray =
          view.map_R_camera * camera.ray_of(random_pixel(camera, words.v[0], words.v[1]));
      const double free_m = view.config->max_range_m * (0.4 + 0.55 * words.v[2] * 0x1p-32);
      const double surface_m = scene.range_m({view.eye_m, ray, view.config->max_range_m});
      const double range_m = tries < tries_on_walls ? surface_m : std::min(free_m, surface_m);
      if (std::isinf(range_m)) continue;
      const Landmark landmark = {static_cast<int32_t>(next_id_), to_tenth_mm(view.eye_m + range_m * ray)};
      if (!is_seen(landmark)) continue;
      field_.add(landmarks_.emplace_back(landmark));
      ++next_id_;
      ++seen;
    }
  }

 private:
  std::vector<Landmark>& landmarks_;
  const Arena& arena_;
  LandmarkField field_;
  int64_t next_id_ = 0;
  uint64_t draws_ = 0;
};

}  // namespace

std::vector<Landmark> place_landmarks(const ScenarioConfig& config, const Location& root,
                                      const Stage& stage) {
  constexpr int64_t kStepNs = 100'000'000;
  std::vector<CameraConfig> cameras = config.sensors<CameraConfig>();
  for (const ListedCameraConfig& listed : config.sensors<ListedCameraConfig>())
    cameras.push_back(listed.calibrated(config.imu_mount));
  std::vector<Landmark> landmarks = stage.arena->landmarks();
  // A mission's car drives on the map's plane. Any other trajectory may climb, and the landmarks follow it.
  if (config.mission || cameras.empty()) return landmarks;
  const WorldConfig world = config.world.value_or(WorldConfig());
  double reach_m = 0;
  for (const CameraConfig& one : cameras)
    reach_m = std::max(reach_m, one.max_range_m + one.camera.mount.position_body_m.norm());
  const Trajectory& trajectory = *stage.trajectory;
  if (!world.landmarks_file) {
    landmarks = grounded_landmarks(std::move(landmarks), trajectory,
                                   std::max(stage.duration_ns, trajectory.duration_ns()), stage.origin.place,
                                   1.25 * reach_m);
    for (Landmark& landmark : landmarks) landmark.position_map_m = to_tenth_mm(landmark.position_map_m);
  }

  // A generated drive goes on after its last segment, unless it has stopped.
  const bool goes_on = stage.duration_ns > trajectory.duration_ns() &&
                       (trajectory.state_at(stage.duration_ns).position_ecef_m -
                        trajectory.state_at(trajectory.duration_ns()).position_ecef_m)
                               .norm() > 0.01;
  const int64_t end_ns = goes_on ? stage.duration_ns : std::min(stage.duration_ns, trajectory.duration_ns());
  const MapFrame map(stage.origin.place);
  LandmarkPlacer placer(landmarks, *stage.arena, reach_m);
  for (int64_t t_ns = 0; t_ns <= end_ns && world.landmarks_in_view > 0; t_ns += kStepNs) {
    for (const CameraConfig& camera : cameras)
      placer.fill(CameraView(camera, trajectory, map, t_ns), world.landmarks_in_view);
    if (landmarks.size() > kMostPlacedLandmarks)
      throw root.error(
          "duration_s",
          fmt::format("must be shorter, as the cameras would need over {} landmarks", kMostPlacedLandmarks));
  }
  return landmarks;
}

}  // namespace navforge::sim
