#include "navforge/engine/sim/car/simulated_car.hpp"

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::sim {

SimulatedCar::SimulatedCar(const Vehicle& vehicle, const Geodetic& origin, const Pose2& start)
    : vehicle_(vehicle),
      ecef_q_map_(ecef_R_enu(origin)),
      trajectory_(std::make_shared<Trajectory>(ecef_from_geodetic(origin))),
      state_{start},
      time_ns_(-2 * kLeastDelayNs) {
  append_knot();
  while (time_ns_ < kLeastDelayNs) advance();
}

// Knots this close serve as control points: in the hardest turn, they cut the corner by 0.05 mm.
void SimulatedCar::append_knot() {
  const Pose2& pose = state_.map_T_body;
  trajectory_->append(time_ns_, ecef_q_map_ * Eigen::Vector3d(pose.x_m, pose.y_m, 0),
                      ecef_q_map_ * Eigen::AngleAxisd(pose.yaw_rad, Eigen::Vector3d::UnitZ()),
                      state_.steering_rad);
}

void SimulatedCar::advance(const std::function<bool(const Pose2&)>& is_barred) {
  for (; !in_flight_.empty() && in_flight_.front().t_ns <= time_ns_; in_flight_.pop_front()) {
    const Command& command = in_flight_.front().command;
    if (std::isfinite(command.speed_mps + command.steering_rad)) last_ = in_flight_.front();
  }
  const bool stale = time_ns_ - last_.t_ns >= kCommandLifeNs;
  const CarState next =
      stepped(state_, vehicle_, stale ? Command{.steering_rad = state_.steering_rad} : last_.command,
              seconds_from_ns(kKnotNs));
  state_ = is_barred && is_barred(next.map_T_body)
               ? CarState{.map_T_body = state_.map_T_body, .steering_rad = next.steering_rad}
               : next;
  time_ns_ += kKnotNs;
  append_knot();
}

}  // namespace navforge::sim
