#include "navforge/nav/control/deskewed_scan.hpp"

namespace navforge::control {

DeskewedScan::DeskewedScan(Scan scan, const Pose2& map_T_body, const Odometry& odometry,
                           const ObstacleOptions& options)
    : options_(options), scan_(std::move(scan)), first_(map_T_body * scan_.body_T_lidar) {
  const double beams = std::max<double>(1, scan_.ranges_m.size());
  const double span_s = beams * seconds_from_ns(scan_.beam_ns);
  const Pose2 half_turn = {0, 0, odometry.yaw_rate_radps * span_s / 2};
  const Pose2 last = map_T_body * half_turn *
                     Pose2{odometry.forward_mps * span_s, odometry.leftward_mps * span_s, half_turn.yaw_rad} *
                     scan_.body_T_lidar;
  per_beam_ = {(last.x_m - first_.x_m) / beams, (last.y_m - first_.y_m) / beams,
               2 * half_turn.yaw_rad / beams};
}

Pose2 DeskewedScan::lidar_at(double beam) const {
  return {first_.x_m + beam * per_beam_.x_m, first_.y_m + beam * per_beam_.y_m,
          first_.yaw_rad + beam * per_beam_.yaw_rad};
}

Eigen::Vector2d DeskewedScan::return_m(size_t beam) const {
  Pose2 ray = lidar_at(static_cast<double>(beam));
  ray.yaw_rad += scan_.angle_rad(beam);
  return ray.position_m() + static_cast<double>(scan_.ranges_m[beam]) * ray.forward();
}

std::vector<Eigen::Vector2d> DeskewedScan::returns_m() const {
  std::vector<Eigen::Vector2d> points_m;
  for (size_t beam = 0; beam < scan_.ranges_m.size(); ++beam) {
    if (scan_.ranges_m[beam] > 0 && std::isfinite(scan_.ranges_m[beam])) points_m.push_back(return_m(beam));
  }
  return points_m;
}

std::vector<Cluster> DeskewedScan::unmapped_clusters(const planning::FreeSpace& space,
                                                     double within_m) const {
  std::vector<Cluster> clusters;
  for (size_t beam = 0; beam < scan_.ranges_m.size(); ++beam) {
    const double range_m = scan_.ranges_m[beam];
    if (!(range_m > 0 && range_m < within_m)) continue;
    const Eigen::Vector2d point_m = return_m(beam);
    if (space.wall_distance_m(point_m) < space.geometry().margin_m + options_.tolerance_m(range_m)) continue;
    const double apart_m =
        space.geometry().comfort_m + options_.cluster_gap_beams * range_m * std::abs(scan_.angle_step_rad);
    if (clusters.empty() || (point_m - clusters.back().points_m.back()).norm() > apart_m)
      clusters.emplace_back();
    clusters.back().points_m.push_back(point_m);
    clusters.back().centre_m += point_m;
  }
  for (Cluster& cluster : clusters) cluster.centre_m /= static_cast<double>(cluster.points_m.size());
  return clusters;
}

std::pair<double, double> DeskewedScan::beam_towards(const Eigen::Vector2d& point_m) const {
  const auto count = static_cast<double>(scan_.ranges_m.size());
  double beam = (count - 1) / 2;
  const double middle_rad = scan_.first_angle_rad + beam * scan_.angle_step_rad;
  double range_m = 0;
  for (int pass = 0; pass < 2; ++pass) {  // the second is from where the lidar was at that beam
    const Pose2 lidar = lidar_at(beam);
    const Eigen::Vector2d to_m = point_m - lidar.position_m();
    range_m = to_m.norm();
    beam = (count - 1) / 2 +
           wrapped_rad(std::atan2(to_m.y(), to_m.x()) - lidar.yaw_rad - middle_rad) / scan_.angle_step_rad;
  }
  return {beam, range_m};
}

bool DeskewedScan::faces(const Eigen::Vector2d& point_m) const {
  const double beam = beam_towards(point_m).first;
  return beam >= -1 && beam <= static_cast<double>(scan_.ranges_m.size());
}

bool DeskewedScan::sees_through(const Eigen::Vector2d& point_m) const {
  const auto count = static_cast<double>(scan_.ranges_m.size());
  const auto [beam, range_m] = beam_towards(point_m);
  const double past_m = options_.clearing_depth_m + options_.clearing_range_ratio * range_m;
  if (!(beam >= 0 && beam < count - 1) || past_m > scan_.max_range_m) return false;
  // An error in the pose must not make a beam seem to pass through an obstacle's edge.
  const double spread = options_.clearing_width_m / (range_m * std::abs(scan_.angle_step_rad));
  const auto first = scan_.ranges_m.begin() + static_cast<int>(std::max(0.0, beam - spread));
  const auto last = scan_.ranges_m.begin() + static_cast<int>(std::min(count - 1, beam + 1 + spread));
  return std::none_of(first, last + 1, [&](float each_m) { return each_m < past_m; }) &&
         std::count_if(first, last + 1, [](float each_m) { return !std::isnan(each_m); }) >= 2;
}

}  // namespace navforge::control
