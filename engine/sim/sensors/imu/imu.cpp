#include "navforge/engine/sim/sensors/imu/imu.hpp"

#include <Eigen/Geometry>
#include <cmath>
#include <numbers>
#include <vector>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/sim/motion/rotation.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::sim {

ImuSource::ImuSource(const ImuConfig& config, std::shared_ptr<const Trajectory> trajectory, uint64_t seed,
                     kernels::Backend backend)
    : trajectory_(std::move(trajectory)),
      mount_(config.mount),
      output_(config.output),
      time_offset_ns_(ns_from_seconds(config.time_offset_s)),
      clock_(config.rate_hz),
      errors_(config, seed, backend),
      flat_earth_(config.flat_earth) {
  if (!config.attitude) return;
  const auto [tilt_deg, heading_deg, correlation_s] = *config.attitude;
  for (const double sigma_deg : {tilt_deg, tilt_deg, heading_deg}) {
    const kernels::RandomStream stream =
        kernels::named_stream(seed, fmt::format("{}/attitude/{}", config.name, attitude_errors_rad_.size()));
    attitude_errors_rad_.emplace_back(
        backend, kernels::gauss_markov(stream, sigma_deg * kRadPerDeg, correlation_s * config.rate_hz,
                                       sigma_deg * kRadPerDeg));
  }
}

void ImuSource::produce(int64_t first, std::span<ImuRecord> out) {
  if (first != next_) {
    const int64_t start = errors_.history_start(first);
    std::vector<ImuRecord> history(first - start);
    produce_in_order(start, history);
  }
  produce_in_order(first, out);
  if (!attitude_errors_rad_.empty()) add_attitude(first, out);
}

void ImuSource::add_attitude(int64_t first, std::span<ImuRecord> out) {
  for (ImuRecord& record : out) {
    const BodyState body = trajectory_->state_at(record.t_ns + time_offset_ns_);
    const Eigen::Matrix3d ecef_R_level =
        flat_earth_ ? flat_earth_->ecef_R_map : ecef_R_enu(geodetic_from_ecef(body.position_ecef_m));
    Eigen::Vector3d error_rad;
    for (int axis = 0; axis < 3; ++axis) error_rad[axis] = attitude_errors_rad_[axis].at(first);
    ++first;
    const Eigen::Quaterniond q =
        rotation_exp(error_rad) *
        Eigen::Quaterniond(ecef_R_level.transpose() * body.ecef_R_body * mount_.body_R_sensor);
    Eigen::Vector4d::Map(record.enu_q_imu.data()) = q.coeffs() * std::copysign(1.0, q.w());
  }
}

void ImuSource::produce_in_order(int64_t first, std::span<ImuRecord> out) {
  fill_truth(first, out);
  errors_.apply(first, out);
  next_ = first + std::ssize(out);
}

void ImuSource::fill_truth(int64_t first, std::span<ImuRecord> out) const {
  int64_t previous_ns = clock_.time_ns(first - 1);
  for (ImuRecord& record : out) {
    const int64_t t_ns = clock_.time_ns(first++);
    record = output_ == ImuOutput::kRates ? motion_at(t_ns) : mean_motion(previous_ns, t_ns);
    previous_ns = t_ns;
  }
}

ImuRecord ImuSource::motion_at(int64_t t_ns) const {
  const BodyState body = trajectory_->state_at(t_ns + time_offset_ns_);
  const Eigen::Vector3d earth_rate_radps(0, 0, flat_earth_ ? 0 : kEarthRateRadps);
  const Eigen::Vector3d& lever_m = mount_.position_body_m;
  const Eigen::Vector3d velocity_mps = body.point_velocity_ecef_mps(lever_m);
  const Eigen::Vector3d gravity_ecef_mps2 =
      flat_earth_ ? Eigen::Vector3d(-flat_earth_->gravity_mps2 * flat_earth_->ecef_R_map.col(2))
                  : normal_gravity_ecef_mps2(body.point_position_ecef_m(lever_m));
  const Eigen::Vector3d force_ecef_mps2 = body.point_acceleration_ecef_mps2(lever_m) +
                                          2 * earth_rate_radps.cross(velocity_mps) - gravity_ecef_mps2;
  const Eigen::Vector3d force_body_mps2 = body.ecef_R_body.transpose() * force_ecef_mps2;
  const Eigen::Vector3d rate_body_radps =
      body.angular_rate_body_radps + body.ecef_R_body.transpose() * earth_rate_radps;
  return {.t_ns = t_ns,
          .accelerometer = mount_.body_R_sensor.transpose() * force_body_mps2,
          .gyro = mount_.body_R_sensor.transpose() * rate_body_radps,
          .speed_mps = static_cast<float>(velocity_mps.norm())};
}

// Two-point Gauss-Legendre quadrature, on pieces far shorter than the spline's. The integral is divided by
// the nominal interval, which ImuErrors multiplies by again, so times rounded to nanoseconds lose nothing.
ImuRecord ImuSource::mean_motion(int64_t from_ns, int64_t to_ns) const {
  constexpr int64_t kLongestPieceNs = 5'000'000;
  constexpr double kFirstNode = (1 - std::numbers::inv_sqrt3) / 2;
  const int64_t pieces = (to_ns - from_ns + kLongestPieceNs - 1) / kLongestPieceNs;
  ImuRecord mean = {.t_ns = to_ns, .accelerometer = Eigen::Vector3d::Zero(), .gyro = Eigen::Vector3d::Zero()};
  for (int64_t left = pieces; left > 0; --left) {
    const int64_t length_ns = (to_ns - from_ns) / left;
    const int64_t inset_ns = std::llrint(kFirstNode * static_cast<double>(length_ns));
    const ImuRecord early = motion_at(from_ns + inset_ns);
    const ImuRecord late = motion_at(from_ns + length_ns - inset_ns);
    const double weight = seconds_from_ns(length_ns) * clock_.rate_hz() / 2;
    mean.accelerometer += weight * (early.accelerometer + late.accelerometer);
    mean.gyro += weight * (early.gyro + late.gyro);
    mean.speed_mps = late.speed_mps;
    from_ns += length_ns;
  }
  return mean;
}

}  // namespace navforge::sim
