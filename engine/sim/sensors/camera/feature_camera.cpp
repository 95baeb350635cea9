#include "navforge/engine/sim/sensors/camera/feature_camera.hpp"

#include <algorithm>

#include "navforge/kernels/core/gaussian.hpp"

namespace navforge::sim {

CameraSource::CameraSource(CameraConfig config, std::shared_ptr<const Arena> arena,
                           std::shared_ptr<const Trajectory> trajectory, const Geodetic& origin,
                           uint64_t seed)
    : config_(std::move(config)),
      arena_(std::move(arena)),
      trajectory_(std::move(trajectory)),
      map_frame_(origin),
      landmarks_(config_.max_range_m),
      noise_(kernels::named_stream(seed, config_.name + "/noise")),
      matches_(kernels::named_stream(seed, config_.name + "/matches")) {
  for (const Landmark& landmark : arena_->landmarks()) landmarks_.add(landmark);
}

void CameraSource::produce(int64_t first, std::span<CameraRecord> out) {
  for (CameraRecord& record : out) record = record_at(first++);
}

// A row's time depends on the row, which depends on the time. Each round gains about a digit.
std::optional<Eigen::Vector2d> CameraSource::rolled_pixel(const Landmark& landmark, Eigen::Vector2d pixel,
                                                          int64_t middle_ns) const {
  for (int round = 0; round < 8 && config_.readout_s > 0; ++round) {
    const double late_s = config_.readout_s * (pixel.y() / (config_.camera.height_px - 1) - 0.5);
    const auto moved =
        CameraView(config_, *trajectory_, map_frame_, middle_ns + ns_from_seconds(late_s)).pixel_of(landmark);
    if (!moved || std::abs(moved->y() - pixel.y()) < 1e-3) return moved;
    pixel = *moved;
  }
  return pixel;
}

CameraRecord CameraSource::record_at(int64_t index) const {
  CameraRecord record = {.t_ns = clock().time_ns(index)};
  const Camera& camera = config_.camera;
  const int64_t middle_ns = record.t_ns + ns_from_seconds(config_.time_offset_s);
  const CameraView view(config_, *trajectory_, map_frame_, middle_ns);
  const Eigen::Vector3d& eye_m = view.eye_m;

  struct Sighting {
    double range_m;
    const Landmark* landmark;
    Eigen::Vector2d pixel;
  };
  std::vector<Sighting> sightings;
  landmarks_.visit_near(eye_m, [&](const Landmark& landmark) {
    if (const auto pixel = view.pixel_of(landmark))
      sightings.push_back({(landmark.position_map_m - eye_m).norm(), &landmark, *pixel});
  });
  std::ranges::stable_sort(sightings, {}, &Sighting::range_m);

  const SceneView scene(*arena_, middle_ns, eye_m, config_.max_range_m);
  for (const Sighting& sighting : sightings) {
    if (record.count == std::ssize(record.slots)) break;
    if (scene.hides(eye_m, sighting.landmark->position_map_m)) continue;
    std::optional<Eigen::Vector2d> pixel = rolled_pixel(*sighting.landmark, sighting.pixel, middle_ns);
    if (!pixel) continue;
    const uint64_t feature = index * std::ssize(record.slots) + record.count;
    const philox4x32_ctr_t match = kernels::random_words(matches_, feature);
    if (match.v[0] * 0x1p-32 < config_.wrong_share) pixel = random_pixel(camera, match.v[1], match.v[2]);
    const auto noisy_px = [&](int axis) {
      const uint64_t draw = 2 * feature + axis;
      return static_cast<float>((*pixel)[axis] + camera.noise_px * kernels::gaussian_q12(noise_, draw) /
                                                     kernels::kGaussianOne);
    };
    record.slots[record.count] = {sighting.landmark->id, noisy_px(0), noisy_px(1)};
    ++record.count;
  }
  return record;
}

}  // namespace navforge::sim
