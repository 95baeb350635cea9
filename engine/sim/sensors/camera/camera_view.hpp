#pragma once

#include <map>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/sensors/camera/camera_config.hpp"

namespace navforge::sim {

/// Landmarks in squares, so that a frame looks only at those near it.
class LandmarkField {
 public:
  explicit LandmarkField(double reach_m) : side_m_(reach_m) {}

  void add(const Landmark& landmark) { squares_[square_of(landmark.position_map_m)].push_back(landmark); }
  /// At least all within reach.
  void visit_near(const Eigen::Vector3d& place_m, const auto& visit) const {
    const auto [x, y] = square_of(place_m);
    for (int i = 0; i < 9; ++i) {
      const auto square = squares_.find({x + i % 3 - 1, y + i / 3 - 1});
      if (square != squares_.end()) std::ranges::for_each(square->second, visit);
    }
  }

 private:
  using Square = std::pair<int64_t, int64_t>;
  Square square_of(const Eigen::Vector3d& place_m) const {
    return {std::llround(place_m.x() / side_m_), std::llround(place_m.y() / side_m_)};
  }

  double side_m_;
  std::map<Square, std::vector<Landmark>> squares_;
};

/// A camera at one instant, in the map frame.
struct CameraView {
  CameraView(const CameraConfig& of, const Trajectory& trajectory, const MapFrame& map, int64_t t_ns)
      : config(&of) {
    const BodyState body = trajectory.state_at(t_ns);
    map_R_camera = map.map_R_ecef() * body.ecef_R_body * of.camera.mount.body_R_sensor;
    eye_m = map.position_m(body.point_position_ecef_m(of.camera.mount.position_body_m));
  }

  /// None out of range or outside the image. Nothing hides it.
  std::optional<Eigen::Vector2d> pixel_of(const Landmark& landmark) const {
    const Eigen::Vector3d sight_m = landmark.position_map_m - eye_m;
    if (sight_m.squaredNorm() > config->max_range_m * config->max_range_m) return std::nullopt;
    return config->camera.pixel_of(map_R_camera.transpose() * sight_m);
  }

  const CameraConfig* config;
  Eigen::Matrix3d map_R_camera;
  Eigen::Vector3d eye_m;
};

/// Where two uniform words fall in the image.
inline Eigen::Vector2d random_pixel(const Camera& camera, uint32_t across, uint32_t down) {
  return {across * 0x1p-32 * (camera.width_px - 1), down * 0x1p-32 * (camera.height_px - 1)};
}

}  // namespace navforge::sim
