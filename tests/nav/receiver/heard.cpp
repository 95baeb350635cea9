#include "heard.hpp"

#include "navforge/engine/jobs/receive/imu_source.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace sim;

Heard::Heard(const std::string& keys, receiver::Config config,
             const std::function<void(fusion::ImuSample&)>& spoil)
    : scenario(parse_scenario(R"({"version": 1, )" + keys + "}")) {
  reception::Source source = reception::simulated_source(scenario, {}, {});
  config.start = scenario.stage.start;
  config.inertial = reception::open_imu({.vector = config.vector}, source, config.start);
  if (spoil) {
    config.inertial.value().next_sample = [&spoil, next = config.inertial.value().next_sample] {
      std::optional<fusion::ImuSample> sample = next();
      if (sample) spoil(*sample);
      return sample;
    };
  }
  summary = run_receiver(std::move(source.inputs), config, *this);
  source.wait();
}

Eigen::Vector3d Heard::antenna_ecef_m(int64_t t_ns) const {
  return scenario.stage.trajectory->point_position_ecef_m(t_ns,
                                                          scenario.channels[0].antenna.mount.position_body_m);
}

Eigen::Vector3d Heard::antenna_ecef_mps(int64_t t_ns) const {
  return (antenna_ecef_m(t_ns + 1'000'000) - antenna_ecef_m(t_ns - 1'000'000)) / 2e-3;
}

Reception Heard::reception(const Signal& signal, SatelliteId satellite, int64_t t_ns) const {
  return receive(*scenario.stage.sky, signal, satellite, scenario.stage.start + t_ns, antenna_ecef_m(t_ns));
}

Errors Heard::position_errors_m(double from_s, double to_s) const {
  Errors errors;
  for (const receiver::Fix& fix : fixes) {
    const double t_s = seconds_from_ns(fix.t_ns) + 0.01;  // so that a fix on a bound counts after it
    if (from_s <= t_s && t_s < to_s) errors.add((fix.position_ecef_m - antenna_ecef_m(fix.t_ns)).norm());
  }
  return errors;
}

Eigen::Vector3d Heard::error_enu_m(const receiver::Fix& fix) const {
  return ecef_R_enu(fix.place).transpose() * (fix.position_ecef_m - antenna_ecef_m(fix.t_ns));
}

double Heard::share_within_three_sigmas() const {
  Eigen::Array3d inside = Eigen::Array3d::Zero();
  for (const receiver::Fix& fix : fixes) {
    const Eigen::Array3d bounds_m = 3 * fix.position_covariance_enu_m2.diagonal().cwiseSqrt();
    inside += (error_enu_m(fix).array().abs() <= bounds_m).cast<double>();
  }
  const double share = inside.minCoeff() / static_cast<double>(fixes.size());
  fmt::print("{:.1f} m RMS, {:.1f}% within three sigmas\n", position_errors_m().rms(), 100 * share);
  return share;
}

Errors Heard::velocity_errors_mps() const {
  Errors errors;
  for (const receiver::Fix& fix : fixes)
    errors.add((ecef_R_enu(fix.place) * fix.velocity_enu_mps - antenna_ecef_mps(fix.t_ns)).norm());
  return errors;
}

}  // namespace navforge::testing
