#include "navforge/engine/jobs/fuse/settings.hpp"

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/nav/fusion/algebra.hpp"

namespace navforge::fuse {
namespace {

using fusion::square;

// The root of the sum of squares, on the worst axis.
template <class... Terms>
double combined(const Terms&... terms) {
  return std::sqrt((Eigen::Vector3d(terms).cwiseAbs2() + ...).maxCoeff());
}

// `floor` covers what the strapdown and the trajectory's spline add to a perfect sensor.
fusion::TriadModel triad_model_of(const sim::TriadErrors& errors, const sim::ImuConfig& imu, double floor) {
  const sim::ImuTemperature& heat = imu.temperature;
  const double start_c = heat.start_c - heat.reference_c;
  const double warming_c_sqrts = (heat.end_c - heat.start_c) / std::sqrt(heat.time_constant_s);
  const double per_sample = 1 / std::sqrt(imu.rate_hz);
  const double per_vibration =
      std::max(per_sample, 1 / std::sqrt(std::numbers::pi * imu.vibration.bandwidth_hz));
  const Eigen::Matrix3d response = errors.response - Eigen::Matrix3d::Identity();
  const Eigen::Matrix3d across = response - Eigen::Matrix3d(response.diagonal().asDiagonal());
  return {
      .noise_density =
          std::hypot(floor, combined(errors.noise_density, errors.vibration_random * per_vibration,
                                     errors.vibration_tone * per_sample / std::sqrt(2),
                                     errors.resolution * per_sample / std::sqrt(12))),
      .turn_on_bias = std::hypot(floor, combined(errors.bias, errors.turn_on_bias_sigma,
                                                 errors.walk_initial_sigma, errors.bias_per_c * start_c)),
      .bias_walk = combined(errors.walk_density, errors.bias_per_c * warming_c_sqrts),
      .markov_bias = errors.markov_sigma.cwiseMax(errors.markov_initial_sigma).maxCoeff(),
      .markov_time_s = errors.markov_time_s.minCoeff(),
      .scale = combined(errors.scale, errors.turn_on_scale_sigma, errors.scale_drift_initial_sigma,
                        errors.scale_per_c * start_c, response.diagonal()),
      .scale_walk = combined(errors.scale_drift_sigma * std::sqrt(2 / errors.scale_drift_time_s.minCoeff()),
                             errors.scale_per_c * warming_c_sqrts),
      .misalignment_rad = combined(errors.misalignment_sigma_rad, across.cwiseAbs().rowwise().maxCoeff())};
}

sim::TriadErrors triad_errors_of(const fusion::TriadModel& model) {
  sim::TriadErrors errors;
  errors.noise_density.setConstant(model.noise_density);
  errors.turn_on_bias_sigma.setConstant(model.turn_on_bias);
  errors.markov_sigma.setConstant(model.markov_bias);
  errors.turn_on_scale_sigma.setConstant(model.scale);
  errors.misalignment_sigma_rad.setConstant(model.misalignment_rad);
  return errors;
}

}  // namespace

Settings::Settings() {
  imu.errors = {triad_errors_of(filter.imu.accelerometer), triad_errors_of(filter.imu.gyro)};
  filter.gnss.fix_delay_sigma_s = 0.1;
  filter.gnss.range_bias_m = 2;
  filter.gnss.ionosphere = gnss::Klobuchar();
}

fusion::Config Settings::config() const {
  fusion::Config whole = filter;
  whole.imu = imu_model_of(imu);
  whole.imu.mount_sigma_rad = filter.imu.mount_sigma_rad;
  return whole;
}

fusion::ImuModel imu_model_of(const sim::ImuConfig& imu) {
  constexpr double kUsualPushMps2 = 1;
  fusion::ImuModel model = {.rate_hz = imu.rate_hz,
                            .increments = imu.output == sim::ImuOutput::kIncrements,
                            .mount = imu.mount,
                            .accelerometer = triad_model_of(imu.errors.accelerometer, imu, 3e-4),
                            .gyro = triad_model_of(imu.errors.gyro, imu, 2e-6)};
  // The gyros' response to gravity is a bias, and that to driving comes and goes.
  const double per_mps2 =
      combined(imu.errors.g_sensitivity_sigma, imu.errors.g_sensitivity.cwiseAbs().rowwise().maxCoeff());
  model.gyro.turn_on_bias = std::hypot(model.gyro.turn_on_bias, per_mps2 * kStandardGravityMps2);
  model.gyro.markov_bias = std::hypot(model.gyro.markov_bias, per_mps2 * kUsualPushMps2);
  return model;
}

void adopt_vehicle(const sim::ScenarioConfig& scenario, Settings& settings) {
  if (scenario.flat_gravity_mps2)
    throw InputError("the GNSS/INS filter models the real Earth, so the scenario must not have /flat_earth");
  fusion::VehicleModel& vehicle = settings.filter.vehicle;
  // A generated drive does not slide. A recorded one does, and its body may be askew.
  if (!scenario.trajectory || !scenario.trajectory->file) {
    vehicle.side_speed_mps = 0.003;
    vehicle.side_slip_rad_per_g = 0;
    settings.filter.imu.mount_sigma_rad = 0;
  }
  if (scenario.sensor<sim::OdometerConfig>() == nullptr) return;
  // The speed is the mean of two wheels.
  const sim::OdometerConfig& wheels = *scenario.sensor<sim::OdometerConfig>();
  const double noise_m2ps2 = square(wheels.speed_noise_mps) + square(wheels.speed_resolution_mps) / 12;
  vehicle.wheel_noise_mps = std::sqrt(noise_m2ps2 / 2 + square(0.005));
  vehicle.wheel_scale =
      std::hypot(wheels.radius_sigma / std::sqrt(2), wheels.radius_error.abs().maxCoeff(), 1e-3);
  vehicle.wheel_slip = wheels.slip_sigma / std::sqrt(2);
  vehicle.wheel_slip_time_s = wheels.slip_correlation_s;
  vehicle.wheel_slip_per_g = wheels.slip_per_g;
}

void adopt_fixes(const sim::GpsConfig& gps, const sim::TrueSkyConfig& sky, Settings& settings) {
  fusion::GnssModel& model = settings.filter.gnss;
  const double white_m2 = square(gps.range_noise_m);
  const double sky_m2 = sky.differs_from_broadcast() ? square(sim::GpsConfig::kTypicalSkyErrorM) : 0;
  model.fix_white_share = std::max(white_m2 / (white_m2 + square(gps.range_bias_m) + sky_m2 + 1e-12), 0.01);
  model.correlation_s = gps.range_bias_correlation_s;
  model.fix_delay_sigma_s = 0;
  settings.filter.longest_delay_s += gps.latency_s + gps.latency_jitter_s;
}

// Where the sky is as broadcast, its errors are mostly the code loops' noise, which lasts for a second or
// two.
void adopt_receiver_fixes(const sim::TrueSkyConfig& sky, Settings& settings) {
  if (!sky.differs_from_broadcast()) settings.filter.gnss.correlation_s = 5;
  settings.filter.gnss.fix_delay_sigma_s = 0;
}

void adopt_observables(const sim::ScenarioConfig& scenario, Settings& settings) {
  const sim::ObservablesConfig& observables = *scenario.sensor<sim::ObservablesConfig>();
  const double noise = observables.noise ? 1 : 0;
  settings.gnss.code_noise_m = noise * observables.code_noise_m;
  settings.gnss.doppler_noise_hz = noise * observables.doppler_noise_hz;
  settings.filter.gnss.elevation_mask_deg = -90;
  // In an open sky that is as broadcast, the only error is the step between two ephemerides. Made-up ones
  // have a step only in GLONASS, whose terms are coarse.
  const bool has_steps =
      !scenario.sky.ephemeris.empty() ||
      std::ranges::count(observables.receiver.signals, gnss::System::kGlonass, &gnss::Signal::system) > 0;
  if (!scenario.surroundings && !scenario.sky.truth.differs_from_broadcast())
    settings.filter.gnss.range_bias_m = has_steps ? 0.3 : 0;
}

}  // namespace navforge::fuse
