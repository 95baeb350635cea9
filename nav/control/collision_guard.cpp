#include "navforge/nav/control/collision_guard.hpp"

#include "navforge/nav/control/footprint.hpp"

namespace navforge::control {

void CollisionGuard::add(const Scan& scan, const Odometry& odometry) {
  constexpr double kKeptLengths = 6;
  sight_.add(scan);
  if (scan.max_range_m > 0)
    sight_m_ = scan.body_T_lidar.x_m + scan.max_range_m - vehicle_.front_m() - geometry_.margin_m;
  const double since_s = seconds_from_ns(scan.t_ns - odometry.t_ns);
  const DeskewedScan view(
      scan,
      odometry.odom_T_body * Pose2{odometry.forward_mps * since_s, 0, odometry.yaw_rate_radps * since_s},
      odometry, options_.obstacles);
  std::erase_if(points_odom_m_, [&](const Eigen::Vector2d& point_m) {
    return view.faces(point_m) ||
           (point_m - odometry.odom_T_body.position_m()).norm() > kKeptLengths * vehicle_.length_m();
  });
  std::ranges::copy(view.returns_m(), std::back_inserter(points_odom_m_));
}

// The car may draw away from what is already within its margin.
double CollisionGuard::free_m(std::span<const Eigen::Vector2d> points_body_m, double curvature_per_m,
                              int gear, double most_m) const {
  const double step_m = std::max(geometry_.margin_m / 2, most_m / 200);
  const auto gap_m = [&](const Pose2& pose) {
    const Footprint footprint(pose, geometry_);
    double least_m = geometry_.margin_m;
    for (const Eigen::Vector2d& point_m : points_body_m)
      least_m = std::min(least_m, footprint.gap_m(point_m));
    return least_m;
  };
  const double least_m = std::clamp(0.95 * gap_m({}), 1e-3, geometry_.margin_m / 2);
  for (int step = 1; step * step_m < most_m; ++step) {
    if (gap_m(planning::advanced({}, {curvature_per_m, gear * step * step_m})) < least_m)
      return (step - 1) * step_m - geometry_.margin_m;
  }
  return INFINITY;
}

// v^2 / (2 braking) + v reaction = free distance
Command CollisionGuard::limited(Command command, const Odometry& odometry) const {
  const double braking_mps2 = options_.planner.limits.braking_share * vehicle_.max_braking_mps2;
  const double reaction_s = options_.command_delay_s + vehicle_.speed_lag_s + options_.guard_reaction_s;
  const double speed_mps = std::abs(command.speed_mps);
  if (!(speed_mps > 0)) return command;
  if (odometry.t_ns >= sight_.blind_from_ns()) return {command.t_ns, 0, command.steering_rad};
  const double stopping_m =
      speed_mps * (reaction_s + speed_mps / (2 * braking_mps2)) + 2 * geometry_.margin_m;
  const Pose2 body_T_odom = odometry.odom_T_body.inverse();
  std::vector<Eigen::Vector2d> near_m;
  for (const Eigen::Vector2d& point_m : points_odom_m_) {
    if ((point_m - odometry.odom_T_body.position_m()).norm() <
        stopping_m + vehicle_.length_m() + geometry_.comfort_m)
      near_m.push_back(body_T_odom * point_m);
  }
  // The wheels take time to turn, so the arc that they are on counts for that long.
  const int gear = command.speed_mps > 0 ? 1 : -1;
  const double turning_s = vehicle_.steering_lag_s + std::abs(command.steering_rad - odometry.steering_rad) /
                                                         (vehicle_.max_steering_rate_dps * kRadPerDeg);
  const auto room_m = [&](double curvature_per_m, double most_m) {
    return free_m(near_m, curvature_per_m, gear, most_m);
  };
  const double steered_per_m = std::tan(command.steering_rad) / vehicle_.wheelbase_m;
  const double now_mps = std::abs(odometry.forward_mps);
  // At speed the tyres slip and the car runs wide, so the arc that it really is on counts in full.
  const bool slips = now_mps * now_mps * std::abs(steered_per_m) >
                     options_.guard_slip_share * vehicle_.grip * planning::kGravityMps2;
  const double least_m =
      std::min({gear > 0 ? sight_m_ : INFINITY, room_m(steered_per_m, stopping_m),
                room_m(std::tan(odometry.steering_rad) / vehicle_.wheelbase_m,
                       std::min(stopping_m, speed_mps * (reaction_s + turning_s))),
                slips ? room_m(odometry.yaw_rate_radps / odometry.forward_mps, stopping_m) : INFINITY});
  const double lost_mps = braking_mps2 * reaction_s;
  command.speed_mps =
      gear * std::min(speed_mps,
                      std::sqrt(lost_mps * lost_mps + 2 * braking_mps2 * std::max(least_m, 0.0)) - lost_mps);
  return command;
}

}  // namespace navforge::control
