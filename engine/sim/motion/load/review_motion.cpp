#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/sim/motion/load/steps.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::sim {
namespace {

/// The extremes of a trajectory over its duration, taken at its knots.
struct MotionPeaks {
  double length_m = 0;
  double reversed_m = 0;  // the part of the length covered backwards
  double speed_mps = 0;
  double acceleration_mps2 = 0;
  int64_t acceleration_at_ns = 0;
  double angular_rate_radps = 0;
  /// The direction of travel in the body's axes, averaged over the distance.
  Eigen::Vector3d mean_direction_body = Eigen::Vector3d::Zero();
  /// The way up in the body's axes, averaged over the knots.
  Eigen::Vector3d mean_up_body = Eigen::Vector3d::Zero();
};

MotionPeaks motion_peaks(const Trajectory& trajectory) {
  MotionPeaks peaks;
  double count = 0;
  int64_t previous_ns = 0;
  Eigen::Vector3d previous_mps = Eigen::Vector3d::Zero();
  for (const int64_t knot_ns : trajectory.knots_ns()) {
    if (knot_ns < 0) continue;
    const int64_t t_ns = std::min(knot_ns, trajectory.duration_ns());
    const BodyState state = trajectory.state_at(t_ns);
    const Eigen::Vector3d body_mps = state.ecef_R_body.transpose() * state.velocity_ecef_mps;
    const Eigen::Vector3d step_body_m = (previous_mps + body_mps) * seconds_from_ns(t_ns - previous_ns) / 2;
    peaks.length_m += step_body_m.norm();
    peaks.reversed_m += std::max(0.0, -step_body_m.x());
    peaks.mean_direction_body += step_body_m;
    peaks.mean_up_body += state.ecef_R_body.transpose() * state.position_ecef_m.normalized();
    ++count;
    peaks.speed_mps = std::max(peaks.speed_mps, body_mps.norm());
    peaks.angular_rate_radps = std::max(peaks.angular_rate_radps, state.angular_rate_body_radps.norm());
    if (state.acceleration_ecef_mps2.norm() > peaks.acceleration_mps2) {
      peaks.acceleration_mps2 = state.acceleration_ecef_mps2.norm();
      peaks.acceleration_at_ns = t_ns;
    }
    if (t_ns == trajectory.duration_ns()) break;
    previous_ns = t_ns;
    previous_mps = body_mps;
  }
  if (peaks.length_m > 0) peaks.mean_direction_body /= peaks.length_m;
  peaks.mean_up_body /= std::max(count, 1.0);
  return peaks;
}

// The "axes" under which the body would be most upright, and then would most move forwards. A drone's sensor
// may be tilted and its path may wander, so only the way up must be clear.
std::optional<std::string> likely_axes(const PoseFrame& frame, const MotionPeaks& peaks) {
  const Eigen::Matrix3d flu_R_body = frame.flu_R_file * frame.mount.body_R_sensor.transpose();
  const auto nearest_file_axis = [&](const Eigen::Vector3d& body) -> Eigen::Vector3d {
    const Eigen::Vector3d file = frame.mount.body_R_sensor.transpose() * body;
    int axis = 0;
    file.cwiseAbs().maxCoeff(&axis);
    return frame.mount.body_R_sensor.col(axis) * std::copysign(1.0, file[axis]);
  };
  const Eigen::Vector3d up = nearest_file_axis(peaks.mean_up_body);
  const Eigen::Vector3d travel = peaks.mean_direction_body - peaks.mean_direction_body.dot(up) * up;
  if (up.dot(peaks.mean_up_body) < 0.8 || travel.norm() < 0.05) return std::nullopt;
  const Eigen::Vector3d forward = nearest_file_axis(travel);
  Eigen::Matrix3d true_R_body;
  true_R_body << forward.transpose(), up.cross(forward).transpose(), up.transpose();
  const std::optional<std::string> axes = axes_named(flu_R_body * true_R_body * frame.mount.body_R_sensor);
  return axes == axes_named(frame.flu_R_file) ? std::nullopt : axes;
}

// Empty where the attitude suits a ground vehicle.
std::string attitude_problem(const MotionPeaks& peaks) {
  const Eigen::Vector3d& direction = peaks.mean_direction_body;
  if (peaks.length_m > 20 && direction.norm() > 0.5 && direction.x() < 0.8 * direction.norm()) {
    return fmt::format("does not move the way it faces: on average {:.2f} forward, {:.2f} left and {:.2f} up",
                       direction.x(), direction.y(), direction.z());
  }
  constexpr double kLeastUpright = 0.5;
  if (peaks.mean_up_body.z() >= kLeastUpright) return "";
  return fmt::format("is not upright: on average it is {:.0f} degrees from level",
                     std::acos(std::max(peaks.mean_up_body.z(), -1.0)) / kRadPerDeg);
}

// A file's mistakes in units, axes or timing show as motion that no vehicle has. Refuses the impossible, and
// warns of a file's attitude that does not suit its path.
void check_recorded_motion(const TrajectorySource& source, const PoseFrame& frame, const MotionPeaks& peaks) {
  constexpr double kEscapeSpeedMps = 11'200;

  if (!(peaks.speed_mps < kEscapeSpeedMps)) {
    throw InputError(
        "{} has a speed of {:.3g} m/s, and the limit is {} m/s; check the units of its times and positions, "
        "and look for a jump near {:.1f} s",
        source.file_name(), peaks.speed_mps, kEscapeSpeedMps, seconds_from_ns(peaks.acceleration_at_ns));
  }
  if (!frame.gives_attitude) return;
  const std::string problem = attitude_problem(peaks);
  if (problem.empty()) return;
  const std::optional<std::string> axes = likely_axes(frame, peaks);
  warn(fmt::format("the body {}; {}", problem,
                   axes ? fmt::format(R"(the trajectory's "axes" look like "{}")", *axes)
                        : R"(check the trajectory's "frame" and "axes" and the order of its quaternions, )"
                          R"(or set "attitude": "velocity")"));
}

}  // namespace

std::string review_motion(const TrajectorySource& source, const std::optional<PoseFrame>& frame,
                          const Trajectory& trajectory) {
  const MotionPeaks peaks = motion_peaks(trajectory);
  if (frame) check_recorded_motion(source, *frame, peaks);

  const std::string reversed =
      peaks.reversed_m >= 0.5 ? fmt::format(", {:.1f} m of it in reverse", peaks.reversed_m) : "";
  return fmt::format(
      "{:.3f} s, {:.1f} m{}\npeak speed {:.2f} m/s, peak acceleration {:.2f} m/s^2 (at {:.1f} s), peak "
      "angular rate {:.1f} deg/s\n",
      seconds_from_ns(trajectory.duration_ns()), peaks.length_m, reversed, peaks.speed_mps,
      peaks.acceleration_mps2, seconds_from_ns(peaks.acceleration_at_ns),
      peaks.angular_rate_radps / kRadPerDeg);
}

}  // namespace navforge::sim
