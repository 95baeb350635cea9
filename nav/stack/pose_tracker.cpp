#include "navforge/nav/stack/pose_tracker.hpp"

#include <utility>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/nav/localization/odometry_buffer.hpp"
#include "navforge/nav/mapping/merge.hpp"
#include "navforge/nav/stack/map_cover.hpp"

namespace navforge::stack {

PoseTracker::PoseTracker(const OccupancyGrid& map, const Vehicle& vehicle, const PoseTrackerConfig& config)
    : config_(config),
      vehicle_(vehicle),
      reckoning_(vehicle, config.odometry),
      map_T_odom_(config.initial_pose) {
  if (config.mapper) {
    mapper_.emplace(*config.mapper);
    return;
  }
  if (config.gnss) navigator_.emplace(*config.gnss);
  if (!config.uses_lidar && !config.camera && !config.gnss) return;
  localizer_.emplace(map, config.landmarks, config.camera, config.seed, config.localizer);
  if (config.may_leave_map && config.uses_lidar) map_ = map;
  if (config.initial_pose)
    localizer_->start_at(*config.initial_pose, config.initial_sigma_m, config.initial_sigma_rad);
}

void PoseTracker::add(const fusion::ImuSample& sample) {
  if (config_.gyro) reckoning_.add_yaw_rate(config_.gyro->yaw_rate_radps(sample.gyro));
  if (navigator_) navigator_->push(sample);
}

void PoseTracker::add(const odometry::WheelReading& wheels) { add(reckoning_.add(wheels)); }

void PoseTracker::add(const Odometry& odometry) {
  constexpr int64_t kKeptNs = 2'000'000'000;
  if (config_.initial_pose) map_T_odom_ = *config_.initial_pose * odometry.odom_T_body.inverse();
  config_.initial_pose.reset();
  history_.push_back(odometry);
  while (history_.front().t_ns < odometry.t_ns - kKeptNs) history_.pop_front();
  if (localizer_) localizer_->add(odometry);
  if (mapper_) mapper_->add(odometry);
  if (!navigator_) return;
  navigator_->push(fusion::WheelSpeed{odometry.t_ns, odometry.forward_mps});
  pass_on_gnss();
}

void PoseTracker::add(const Scan& scan) {
  if (!map_.cells.empty()) watch_frontier(scan);
  if (mapper_) mapper_->add(scan);
  if (localizer_ && config_.uses_lidar && !is_beyond_map_) localizer_->add(scan);
}

// Beyond the map the localiser would match what it sees to some other place. GNSS needs no mapper there.
void PoseTracker::watch_frontier(const Scan& scan) {
  if (!mapper_ && localizer_->state() != localization::LocalizerState::kTracking) {
    is_beyond_map_ = false;
    return;
  }
  const Pose2 pose = mapper_ ? mapper_->map_T_body() : localizer_->map_T_body();
  const MapCover cover = map_cover(
      map_, scan, pose * odometry().odom_T_body.inverse() * localization::interpolate(history_, scan.t_ns));
  if (cover.beyond > config_.leaving_share && (mapper_ || cover.through_walls < config_.most_through_walls)) {
    is_beyond_map_ = true;
    if (!mapper_ && !navigator_)
      mapper_.emplace(mapping::MapperOptions{.may_coarsen = true, .start = pose, .vehicle = vehicle_})
          .add(odometry());
  } else if (is_beyond_map_ && cover.beyond < config_.rejoining_share) {
    is_beyond_map_ = false;
    if (mapper_) localizer_->start_at(pose, config_.rejoining_sigma_m, config_.initial_sigma_rad);
  } else if (const std::optional<Pose2> found = localized();
             mapper_ && !is_beyond_map_ && found &&
             (found->position_m() - pose.position_m()).norm() < 5 * config_.rejoining_sigma_m) {
    end_mapping();
  }
}

void PoseTracker::end_mapping() {
  if (config_.mapper || config_.extends_map) {
    mapper_->refine();
    const OccupancyGrid& known = made_map_.cells.empty() ? map_ : made_map_;
    made_map_ = known.cells.empty() ? mapper_->grid() : mapping::merged(known, mapper_->grid());
  }
  mapper_.reset();
}

OccupancyGrid PoseTracker::take_made_map() {
  if (mapper_) end_mapping();
  return std::exchange(made_map_, {});
}

void PoseTracker::add(const CameraFrame& frame) {
  if (localizer_ && config_.camera) localizer_->add(frame);
}

void PoseTracker::add(const fusion::PositionFix& fix) {
  if (navigator_) navigator_->push(fix);
}

// The solution's errors last for minutes, so it would be counted many times over if given at every step.
void PoseTracker::pass_on_gnss() {
  constexpr double kUnknownRad2 = 100;
  if (odometry().t_ns < next_gnss_ns_) return;
  const std::optional<fusion::Estimate> estimate = navigator_->estimate();
  if (!estimate) return;
  next_gnss_ns_ = odometry().t_ns + config_.gnss_period_ns;
  const MapFrame map_frame(config_.origin);
  const Eigen::Vector3d place_m = map_frame.position_m(estimate->position_ecef_m);
  const double heading_rad = estimate->attitude.heading_deg * kRadPerDeg;
  const Eigen::Vector3d forward = map_frame.map_R_ecef() * ecef_R_enu(estimate->place) *
                                  Eigen::Vector3d(std::sin(heading_rad), std::cos(heading_rad), 0);
  localization::AbsolutePose pose = {estimate->t_ns,
                                     {place_m.x(), place_m.y(), std::atan2(forward.y(), forward.x())}};
  pose.covariance.topLeftCorner<2, 2>() = estimate->covariance.topLeftCorner<2, 2>();
  pose.covariance(2, 2) = estimate->aligned ? estimate->covariance(8, 8) : kUnknownRad2;
  localizer_->add(pose);
}

std::optional<Pose2> PoseTracker::localized() const {
  return localizer_->state() == localization::LocalizerState::kTracking && !localizer_->doubts_start()
             ? std::optional(localizer_->map_T_body())
             : std::nullopt;
}

std::optional<Pose2> PoseTracker::map_T_body() const {
  if (mapper_) return mapper_->map_T_body();
  if (localizer_) return localized();
  if (map_T_odom_) return *map_T_odom_ * odometry().odom_T_body;
  return std::nullopt;
}

std::optional<Pose2> PoseTracker::map_T_body(int64_t t_ns) const {
  const std::optional<Pose2> latest = map_T_body();
  if (!latest) return std::nullopt;
  if (t_ns >= odometry().t_ns) {
    const Odometry& now = odometry();
    const double ahead_s = seconds_from_ns(t_ns - now.t_ns);
    return *latest *
           Pose2{now.forward_mps * ahead_s, now.leftward_mps * ahead_s, now.yaw_rate_radps * ahead_s};
  }
  return *latest * odometry().odom_T_body.inverse() * localization::interpolate(history_, t_ns);
}

}  // namespace navforge::stack
