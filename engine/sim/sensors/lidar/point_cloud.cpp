#include "navforge/engine/sim/sensors/lidar/point_cloud.hpp"

#include <cstring>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/sim/car/scene_view.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/sensors/lidar/range_errors.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {
namespace {

size_t ranges_per_cloud(const LidarConfig& config) {
  return config.layout.ranges_m.size() * config.rings->elevations_rad.size();
}

/// Calls `visit(beam, ring, direction)` for each range of a record, with the direction in the lidar's frame.
void visit_beams(const LidarConfig& config, const auto& visit) {
  std::vector<Eigen::Vector2d> rings;
  for (const double elevation_rad : config.rings->elevations_rad)
    rings.emplace_back(std::cos(elevation_rad), std::sin(elevation_rad));
  for (size_t beam = 0; beam < config.layout.ranges_m.size(); ++beam) {
    const double forward = std::cos(config.layout.angle_rad(beam));
    const double left = std::sin(config.layout.angle_rad(beam));
    for (size_t ring = 0; ring < rings.size(); ++ring)
      visit(beam, ring, Eigen::Vector3d(rings[ring].x() * forward, rings[ring].x() * left, rings[ring].y()));
  }
}

class PointCloudSource final : public streams::SourceOf<ScanWord> {
 public:
  PointCloudSource(LidarConfig config, Stage stage)
      : config_(std::move(config)),
        stage_(std::move(stage)),
        map_(stage_.origin.place),
        errors_(config_, stage_.seed, kPointsStream) {}

  SampleClock clock() const override { return SampleClock(config_.rate_hz); }
  size_t parts_per_record() const override { return words_per_cloud(config_); }
  void produce(int64_t first, std::span<ScanWord> out) override {
    std::vector<float> ranges_m(2 * (parts_per_record() - 1));
    for (size_t done = 0; done < out.size(); done += parts_per_record(), ++first) {
      measure(first, ranges_m);
      out[done].bits = clock().time_ns(first);
      std::memcpy(&out[done + 1], ranges_m.data(), ranges_m.size() * sizeof(float));
    }
  }

 private:
  Eigen::Isometry3d map_T_lidar_at(int64_t t_ns) const {
    const BodyState body = stage_.trajectory->state_at(t_ns);
    Eigen::Isometry3d pose(map_.map_R_ecef() * body.ecef_R_body * config_.rings->mount.body_R_sensor);
    pose.translation() = map_.position_m(body.point_position_ecef_m(config_.rings->mount.position_body_m));
    return pose;
  }

  void measure(int64_t index, std::span<float> ranges_m) const {
    constexpr size_t kBeamsPerSnapshot = 16;
    const Scan& layout = config_.layout;
    const int64_t end_ns = clock().time_ns(index);
    const int64_t start_ns = end_ns - (layout.end_ns() - layout.t_ns);
    Eigen::Isometry3d pose = map_T_lidar_at(start_ns);
    const double travel_m = (map_T_lidar_at(end_ns).translation() - pose.translation()).norm();
    SceneView scene(*stage_.arena, start_ns, pose.translation(),
                    layout.max_range_m + std::min(travel_m, 200.0));
    size_t done = 0;
    visit_beams(config_, [&](size_t beam, size_t ring, const Eigen::Vector3d& direction) {
      if (ring == 0) {
        const int64_t t_ns = start_ns + layout.beam_ns * static_cast<int64_t>(beam);
        pose = map_T_lidar_at(t_ns);
        if (beam % kBeamsPerSnapshot == 0) scene.set_time(t_ns);
      }
      const double range_m =
          scene.range_m({pose.translation(), pose.linear() * direction, layout.max_range_m});
      ranges_m[done] = errors_.measured_m(range_m, index * ranges_m.size() + done);
      ++done;
    });
  }

  LidarConfig config_;
  Stage stage_;
  MapFrame map_;
  RangeErrors errors_;
};

}  // namespace

size_t words_per_cloud(const LidarConfig& config) { return 1 + (ranges_per_cloud(config) + 1) / 2; }

PointCloud cloud_of(const LidarConfig& config, std::span<const ScanWord> record) {
  std::vector<float> ranges_m(ranges_per_cloud(config));
  std::memcpy(ranges_m.data(), &record[1], ranges_m.size() * sizeof(float));
  PointCloud cloud = {record[0].bits - (config.layout.end_ns() - config.layout.t_ns)};
  cloud.points.reserve(ranges_m.size());
  size_t done = 0;
  visit_beams(config, [&](size_t beam, size_t ring, const Eigen::Vector3d& direction) {
    const float range_m = ranges_m[done++];
    if (!std::isfinite(range_m)) return;
    const Eigen::Vector3f point_m = (range_m * direction).cast<float>();
    cloud.points.push_back(
        {point_m.x(), point_m.y(), point_m.z(), 1,
         static_cast<float>(seconds_from_ns(config.layout.beam_ns * static_cast<int64_t>(beam))),
         static_cast<uint16_t>(ring)});
  });
  return cloud;
}

Scan nearest_at_any_height(Scan scan, const PointCloud& cloud, const LidarConfig& lidar,
                           const Vehicle& vehicle) {
  const Mount& mount = lidar.rings->mount;
  const double lowest_m = -vehicle.wheel_radius_m + std::max(vehicle.wheel_radius_m / 2, 4 * lidar.noise_m);
  const double middle_rad = scan.angle_rad(scan.ranges_m.size() - 1) / 2 + scan.first_angle_rad / 2;
  for (const LidarPoint& point : cloud.points) {
    const Eigen::Vector3d arm_m = mount.body_R_sensor * Eigen::Vector3d(point.x_m, point.y_m, point.z_m);
    const double height_m = mount.position_body_m.z() + arm_m.z();
    if (height_m < lowest_m || height_m > vehicle.roof_m()) continue;
    const double angle_rad =
        middle_rad + wrapped_rad(std::atan2(arm_m.y(), arm_m.x()) - scan.body_T_lidar.yaw_rad - middle_rad);
    const int64_t beam = std::llround((angle_rad - scan.first_angle_rad) / scan.angle_step_rad);
    if (beam >= 0 && beam < std::ssize(scan.ranges_m))
      scan.ranges_m[beam] = std::fmin(scan.ranges_m[beam], static_cast<float>(arm_m.head<2>().norm()));
  }
  return scan;
}

Sensor point_cloud_sensor(const LidarConfig& config, const Stage& stage) {
  const struct {
    int64_t t_ns;
    float first_range_m;
  } r = {};
  streams::RowLayout rows = streams::layout_of(r, {{"t_ns", r.t_ns, {}, "The time of the scan's last beam."},
                                                   {"ranges_m", r.first_range_m, {}, "By beam and ring."}});
  rows.row_bytes = words_per_cloud(config) * sizeof(ScanWord);
  rows.columns[1].shape = {config.layout.ranges_m.size(), config.rings->elevations_rad.size()};
  Sensor sensor = {kPointsStream,
                   [=](kernels::Backend) { return std::make_unique<PointCloudSource>(config, stage); }, rows};
  if (config.rings->files != LidarRings::Files::kNone) sensor.files.push_back(point_cloud_files(config));
  return sensor;
}

}  // namespace navforge::sim
