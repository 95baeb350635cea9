#pragma once

#include <optional>
#include <vector>

#include "navforge/engine/core/plane/camera.hpp"
#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/core/plane/vehicle.hpp"
#include "navforge/nav/localization/odometry_buffer.hpp"
#include "navforge/nav/mapping/slam.hpp"

namespace navforge::mapping {

/// Where an antenna was, by GPS.
struct PositionFix {
  int64_t t_ns = 0;
  Eigen::Vector2d position_map_m = Eigen::Vector2d::Zero();
  double sigma_m = 1;  // along each axis
  Eigen::Vector2d antenna_body_m = Eigen::Vector2d::Zero();
};

struct StampedPose {
  int64_t t_ns = 0;
  Pose2 map_T_body;
};

struct MapperOptions {
  double resolution_m = 0.05;
  bool may_coarsen = false;  // doubles the cells' size where there would be too many, and does not throw
  /// The pose at the first odometry. Without it the map's frame is that of the fixes, or else the odometry's.
  std::optional<Pose2> start;
  std::optional<Camera> camera;
  std::optional<Vehicle> vehicle;  // the ground that it has covered is free
  bool has_lidar = true;           // without one, the camera's frames make the keyframes
  size_t max_beams = 1200;         // of a keyframe
  SlamOptions slam;
  LandmarkOptions landmarks;
  FixOptions fixes;
};

struct MapperCounts {
  size_t scans = 0;
  size_t keyframes = 0;
  size_t loops = 0;
  size_t fixes = 0;
};

/// SLAM on a graph of keyframes, from a lidar, a camera's landmarks, or both. The same messages give the same
/// map.
///
/// Messages may come up to two seconds late. One that is ahead of the odometry waits for it.
class Mapper {
 public:
  static constexpr size_t kMostKeyframes = 30'000;

  explicit Mapper(const MapperOptions& options = {});

  /// These throw InputError once the drive outgrows kMostKeyframes or a map's cells.
  void add(const Odometry& odometry);
  void add(const Scan& scan) { enqueue(scan.end_ns(), scan); }
  void add(const CameraFrame& frame) { enqueue(frame.t_ns, frame); }
  void add(const PositionFix& fix) { enqueue(fix.t_ns, fix); }

  /// Matches each keyframe with its neighbours and solves again, with the landmarks too. Call it before
  /// saving; messages may follow.
  void refine();

  /// At the latest odometry. It jumps when a loop closes.
  Pose2 map_T_body() const { return slam_.map_T_body(stamp_at(INT64_MAX)); }
  MapperCounts counts() const;
  bool has_lidar() const { return options_.has_lidar; }

  /// These are made afresh on each call.
  OccupancyGrid grid() const;
  std::vector<Landmark> landmarks() const;
  /// A pose for each scan, at the time of its first beam. With no lidar, one for each frame.
  std::vector<StampedPose> trajectory() const;

 private:
  Stamp stamp_at(int64_t t_ns) const { return {t_ns, odometry_.odom_T_body(t_ns)}; }
  void enqueue(int64_t t_ns, const auto& message) {
    waiting_.push(t_ns, message);
    use_waiting();
  }
  Ray ray_of(const Feature& feature) const;
  double camera_noise_rad() const;
  std::vector<LandmarkSighting> keyframe_sightings() const;
  void draw_landmarks();
  void check_size() const;
  void use_waiting();
  void use(const Scan& scan);
  void use(const CameraFrame& frame);
  void use(const PositionFix& fix);

  MapperOptions options_;
  localization::OdometryBuffer odometry_;
  localization::MessageQueue<Scan, CameraFrame, PositionFix> waiting_;
  Slam slam_;
  std::vector<Stamp> scans_;
  std::vector<std::pair<Stamp, std::vector<Feature>>> frames_;
  std::optional<int64_t> last_fix_ns_;
};

}  // namespace navforge::mapping
