#include "navforge/nav/mapping/mapper.hpp"

#include <algorithm>
#include <map>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/nav/mapping/render.hpp"
#include "navforge/nav/mapping/triangulate.hpp"

namespace navforge::mapping {

Mapper::Mapper(const MapperOptions& options) : options_(options), slam_(options.slam) {
  slam_.start(options_.start.value_or(Pose2{}), false);
}

void Mapper::add(const Odometry& odometry) {
  if (!odometry_.accepts(odometry)) return;
  if (odometry_.empty() && options_.start)
    slam_.start(*options_.start * odometry.odom_T_body.inverse(), true);
  odometry_.add(odometry);
  use_waiting();
  odometry_.forget_before(odometry.t_ns);
}

MapperCounts Mapper::counts() const {
  return {scans_.size(), slam_.keyframes().size(), slam_.loop_count(), slam_.graph().priors.size()};
}

OccupancyGrid Mapper::grid() const {
  double resolution_m = options_.resolution_m;
  while (options_.may_coarsen && is_too_large(slam_, resolution_m)) resolution_m *= 2;
  OccupancyGrid map = rendered(slam_, resolution_m, options_.slam.surface);
  if (!options_.vehicle) return map;
  std::optional<Pose2> last;
  for (const StampedPose& pose : trajectory()) {
    if (last && are_close(*last, pose.map_T_body, {options_.vehicle->length_m() / 8, 0.05})) continue;
    last = pose.map_T_body;
    clear_footprint(*last, *options_.vehicle, map);
  }
  return map;
}

Ray Mapper::ray_of(const Feature& feature) const {
  const Camera& camera = options_.camera.value();
  return {camera.mount.position_body_m,
          camera.mount.body_R_sensor * camera.ray_of({feature.u_px, feature.v_px})};
}

double Mapper::camera_noise_rad() const {
  const Camera& camera = options_.camera.value();
  return std::hypot(camera.noise_px / camera.fx_px, options_.landmarks.yaw_sigma_rad);
}

// Each keyframe takes the kept frame that is nearest in time, which the odometry moves into its own frame.
std::vector<LandmarkSighting> Mapper::keyframe_sightings() const {
  std::vector<LandmarkSighting> sightings;
  size_t frame = 0;
  for (size_t node = 0; node < slam_.keyframes().size() && frame < frames_.size(); ++node) {
    const Stamp& stamp = slam_.keyframes()[node].stamp;
    const auto apart_ns = [&](size_t i) { return std::abs(frames_[i].first.t_ns - stamp.t_ns); };
    while (frame + 1 < frames_.size() && apart_ns(frame + 1) < apart_ns(frame)) ++frame;
    const auto& [taken, features] = frames_[frame];
    if (!are_close(stamp.odom_T_body, taken.odom_T_body, options_.slam.keyframe_spacing)) continue;
    const size_t count = std::min(features.size(), options_.landmarks.max_features);
    for (const Feature& feature : std::span(features).first(count)) {
      const Ray ray = ray_of(feature).placed_by(stamp.odom_T_body.inverse() * taken.odom_T_body);
      if (ray.along.allFinite()) sightings.push_back({node, feature.id, ray});
    }
    ++frame;
  }
  return sightings;
}

void Mapper::refine() {
  slam_.refine();
  if (!options_.camera) return;
  slam_.refine_with(keyframe_sightings(), camera_noise_rad(), options_.landmarks);
  if (!options_.has_lidar) draw_landmarks();
}

// A landmark stands for a wall, and the way to it is free. One that is below the body's origin may be on the
// ground.
void Mapper::draw_landmarks() {
  std::map<int32_t, Eigen::Vector3d> places_m;
  for (const Landmark& landmark : landmarks()) places_m[landmark.id] = landmark.position_map_m;
  std::map<size_t, std::vector<Beam>> beams;
  for (const auto& [node, id, ray] : keyframe_sightings()) {
    const auto place = places_m.find(id);
    if (place == places_m.end()) continue;
    const Eigen::Vector2d from_m = ray.from_m.head<2>();
    const Eigen::Vector2d to_m =
        slam_.graph().map_T_nodes[node].inverse() * Eigen::Vector2d(place->second.head<2>());
    const bool is_match = ((to_m - from_m).normalized() - ray.along.head<2>().normalized()).norm() <
                          options_.landmarks.wrong_match_rad;
    if (is_match)
      beams[node].push_back({from_m, to_m,
                             place->second.z() - slam_.lean_at(slam_.keyframes()[node].stamp.t_ns).up_m >
                                 -options_.landmarks.max_sigma_m});
  }
  for (auto& [node, own] : beams) {
    std::ranges::sort(own, {}, [](const Beam& beam) {
      return std::atan2(beam.to_m.y() - beam.from_m.y(), beam.to_m.x() - beam.from_m.x());
    });
    slam_.set_beams(node, std::move(own));
  }
}

std::vector<Landmark> Mapper::landmarks() const {
  if (!options_.camera) return {};
  std::map<int32_t, std::vector<Ray>> rays;
  for (const auto& [stamp, features] : frames_) {
    const Pose2 body = slam_.map_T_body(stamp);
    for (const Feature& feature : features) {
      const Ray ray = ray_of(feature).placed_by(body, slam_.lean_at(stamp.t_ns));
      if (ray.along.allFinite()) rays[feature.id].push_back(ray);
    }
  }
  std::vector<Landmark> result;
  for (const auto& [id, own] : rays) {
    if (const auto point_m = triangulated(own, camera_noise_rad(), options_.landmarks))
      result.push_back({id, *point_m});
  }
  return result;
}

std::vector<StampedPose> Mapper::trajectory() const {
  std::vector<StampedPose> poses;
  poses.reserve(scans_.size());
  for (const Stamp& stamp : scans_) poses.push_back({stamp.t_ns, slam_.map_T_body(stamp)});
  return poses;
}

void Mapper::use_waiting() {
  waiting_.deliver(odometry_, [&](int64_t, const auto& message) { use(message); });
}

void Mapper::check_size() const {
  const size_t count = slam_.keyframes().size();
  if (count == kMostKeyframes)
    throw InputError("the drive is over the limit of {} keyframes, which are about {} m apart",
                     kMostKeyframes, options_.slam.keyframe_spacing.distance_m);
  if (count % 512 == 0 && !options_.may_coarsen) grid_around(slam_, options_.resolution_m);
}

void Mapper::use(const Scan& scan) {
  if (scan.ranges_m.empty() || (!scans_.empty() && scan.t_ns <= scans_.back().t_ns)) return;
  if (const Stamp stamp = stamp_at(scan.end_ns()); slam_.wants(stamp)) {
    check_size();
    std::vector<Beam> beams = localization::thinned(odometry_.beams_of(scan), 0, options_.max_beams);
    beams.shrink_to_fit();
    slam_.add(stamp, std::move(beams));
  }
  scans_.push_back(stamp_at(scan.t_ns));
}

void Mapper::use(const CameraFrame& frame) {
  const Stamp stamp = stamp_at(frame.t_ns);
  if (!options_.camera) return;
  const bool is_keyframe = !options_.has_lidar && slam_.wants(stamp);
  if (is_keyframe) {
    check_size();
    slam_.add(stamp);
  }
  if (!options_.has_lidar) scans_.push_back(stamp);
  if (!is_keyframe && !frames_.empty() &&
      are_close(frames_.back().first.odom_T_body, stamp.odom_T_body, options_.landmarks.frame_spacing))
    return;
  frames_.emplace_back(stamp, frame.features);
}

void Mapper::use(const PositionFix& fix) {
  const bool is_usable = fix.position_map_m.allFinite() && fix.antenna_body_m.allFinite() &&
                         fix.sigma_m >= 0 && std::isfinite(fix.sigma_m);
  const double waited_s = last_fix_ns_ ? seconds_from_ns(fix.t_ns - *last_fix_ns_) : 1;
  if (!is_usable || waited_s < options_.fixes.min_period_s || slam_.keyframes().empty()) return;
  last_fix_ns_ = fix.t_ns;
  slam_.add(stamp_at(fix.t_ns),
            PoseGraph::PositionPrior{0, fix.antenna_body_m, fix.position_map_m,
                                     std::max(fix.sigma_m, options_.fixes.min_sigma_m),
                                     std::min(1.0, waited_s / options_.fixes.correlation_s)});
}

}  // namespace navforge::mapping
