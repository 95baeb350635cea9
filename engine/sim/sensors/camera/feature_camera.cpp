#include "navforge/engine/sim/sensors/camera/feature_camera.hpp"

#include <algorithm>

#include "navforge/kernels/core/gaussian.hpp"

namespace navforge::sim {

void CameraSource::produce(int64_t first, std::span<CameraRecord> out) {
  for (CameraRecord& record : out) record = record_at(first++);
}

CameraRecord CameraSource::record_at(int64_t index) const {
  CameraRecord record = {.t_ns = clock().time_ns(index)};
  const Camera& camera = config_.camera;
  const BodyState body = trajectory_->state_at(record.t_ns);
  const Eigen::Matrix3d camera_R_map =
      (map_frame_.map_R_ecef() * body.ecef_R_body * camera.mount.body_R_sensor).transpose();
  const Eigen::Vector3d eye_m =
      map_frame_.position_m(body.point_position_ecef_m(camera.mount.position_body_m));

  struct Sighting {
    double range_m;
    const Landmark* landmark;
    Eigen::Vector2d pixel;
  };
  std::vector<Sighting> sightings;
  for (const Landmark& landmark : arena_->landmarks()) {
    const Eigen::Vector3d sight_m = landmark.position_map_m - eye_m;
    if (sight_m.squaredNorm() > config_.max_range_m * config_.max_range_m) continue;
    if (const auto pixel = camera.pixel_of(camera_R_map * sight_m))
      sightings.push_back({sight_m.norm(), &landmark, *pixel});
  }
  std::ranges::stable_sort(sightings, {}, &Sighting::range_m);

  constexpr double kOnItsWallM = 0.02;  // a landmark is not hidden by the face that it lies on
  const Arena::Snapshot snapshot(*arena_, record.t_ns);
  for (const Sighting& sighting : sightings) {
    if (record.count == std::ssize(record.slots)) break;
    const Eigen::Vector2d sight_m = (sighting.landmark->position_map_m - eye_m).head<2>();
    const Pose2 ray = {eye_m.x(), eye_m.y(), std::atan2(sight_m.y(), sight_m.x())};
    if (std::isfinite(snapshot.range_m(ray, sight_m.norm() - kOnItsWallM))) continue;
    const auto noisy_px = [&](int axis) {
      const uint64_t draw = (index * std::ssize(record.slots) + record.count) * 2 + axis;
      return static_cast<float>(sighting.pixel[axis] + camera.noise_px * kernels::gaussian_q12(noise_, draw) /
                                                           kernels::kGaussianOne);
    };
    record.slots[record.count] = {sighting.landmark->id, noisy_px(0), noisy_px(1)};
    ++record.count;
  }
  return record;
}

}  // namespace navforge::sim
