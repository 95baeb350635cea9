#include "navforge/nav/control/path_tracker.hpp"

namespace navforge::control {

void PathTracker::start(planning::Path path) {
  path_ = std::move(path);
  if (!path_.empty()) start_gear(0);
}

void PathTracker::start_gear(size_t first) {
  first_ = index_ = first;
  last_ = planning::end_of_gear(path_, first);
  phase_ = Phase::kDriving;
  steered_s_ = 0;
}

void PathTracker::locate(const Motion& motion) {
  if (phase_ == Phase::kStopping && is_at_rest(motion)) {
    phase_ = Phase::kFinished;
    if (last_ + 1 < path_.size()) start_gear(last_ + 1);
  }
  const auto past_m = [&](size_t i) {
    const Pose2& point = path_[i].map_T_body;
    return path_[i].gear * point.forward().dot(motion.map_T_body.position_m() - point.position_m());
  };
  while (index_ < last_ && past_m(index_ + 1) >= 0) ++index_;
  distance_m_ = path_[index_].distance_m + past_m(index_);
}

double PathTracker::stopping_m(const Motion& motion, bool hard) const {
  const double speed_mps = std::abs(motion.forward_mps);
  return speed_mps *
         (vehicle_.speed_lag_s + speed_mps / (2 * (hard ? vehicle_.max_braking_mps2 : limits_.braking_mps2)));
}

double PathTracker::lost_time_s(const Motion& motion, const PathPoint& point) const {
  const double planned_mps = std::max(std::abs(path_[index_].speed_mps), 1e-3);
  const double lack_mps = std::max(0.0, planned_mps - std::abs(motion.forward_mps));
  const double catching_up_s = lack_mps * lack_mps / (2 * limits_.acceleration_mps2 * planned_mps);
  return std::min(catching_up_s,
                  std::sqrt(2 * (point.distance_m - path_[index_].distance_m) / limits_.acceleration_mps2)) +
         lack_mps / planned_mps * (vehicle_.speed_lag_s + 0.3);
}

// The share of the planned speed to keep, given how much of the gap ahead the car's drift takes up.
double PathTracker::speed_share(const Motion& motion) const {
  const Pose2 error = planning::point_at(segment(), distance_m_).map_T_body.inverse() * motion.map_T_body;
  const double drift_m = std::abs(error.y_m + options_.drift_time_s *
                                                  (motion.forward_mps * error.yaw_rad + motion.leftward_mps));
  const double until_m = distance_m_ + stopping_m(motion, false);
  double gap_m = path_[index_].gap_m;
  for (size_t i = index_; i <= last_ && path_[i].distance_m < until_m; ++i)
    gap_m = std::min(gap_m, path_[i].gap_m);
  return std::clamp(options_.drift_speed_share - drift_m / std::max(gap_m, 1e-3), options_.min_speed_share,
                    1.0);
}

Command PathTracker::command(int64_t t_ns, const Motion& motion, double stop_m) {
  constexpr double kPeriodS = seconds_from_ns(kControlPeriodNs);
  const int gear = path_[first_].gear;
  const double steering_rad =
      steering_command_rad(options_.steering, vehicle_, limits_, motion, segment(), distance_m_);

  // Where the car would coast to through the speed's lag. That point moves at exactly the commanded speed.
  const double coast_m = distance_m_ + gear * motion.forward_mps * vehicle_.speed_lag_s;
  if (phase_ == Phase::kDriving && coast_m > path_[last_].distance_m - options_.stop_tolerance_m)
    phase_ = Phase::kStopping;
  const bool stopping = phase_ != Phase::kDriving;
  const double left_m = std::min(stop_m, path_[last_].distance_m) - coast_m;
  const double planned_mps =
      std::abs(planning::point_at(segment(), coast_m + speed_mps_ * kPeriodS).speed_mps);
  const double from_mps = std::min(
      speed_mps_, std::abs(motion.forward_mps) + vehicle_.max_acceleration_mps2 * vehicle_.speed_lag_s);
  speed_mps_ = stopping || left_m < options_.stop_tolerance_m
                   ? 0
                   : std::min({std::max(speed_share(motion) * planned_mps, limits_.creep_mps / 2),
                               from_mps + limits_.acceleration_mps2 * kPeriodS,
                               std::sqrt(2 * limits_.braking_mps2 * left_m),
                               left_m / (options_.approach_periods * kPeriodS)});

  // The wheels are turned before the car moves off. One noisy reading of the speed does not end the wait.
  const double slew_s =
      2 * vehicle_.max_steering_deg / vehicle_.max_steering_rate_dps + 3 * vehicle_.steering_lag_s;
  if (from_mps == 0 && (steered_s_ > 0 || is_at_rest(motion)) && steered_s_ < slew_s &&
      std::abs(steering_rad - motion.steering_rad) > options_.start_steering_error_rad) {
    speed_mps_ = 0;
    steered_s_ += kPeriodS;
  }
  if (speed_mps_ > 0) steered_s_ = 0;
  return {t_ns, speed_mps_ > 0 ? gear * speed_mps_ : 0, stopping ? motion.steering_rad : steering_rad};
}

}  // namespace navforge::control
