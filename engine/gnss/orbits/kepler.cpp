#include "navforge/engine/gnss/orbits/kepler.hpp"

#include <Eigen/QR>
#include <array>
#include <cmath>

#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {
namespace {

// An angle held as its cosine and sine, so that sums cost no trigonometry.
struct Direction {
  double cos;
  double sin;

  static Direction of(double angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad)}; }
  /// Exact to rounding below 1e-3 rad.
  static Direction of_small(double angle_rad) {
    const double square = angle_rad * angle_rad;
    return {1 - square * (0.5 - square * (1.0 / 24)), angle_rad * (1 - square * (1.0 / 6))};
  }
  Direction operator+(Direction other) const {
    return {cos * other.cos - sin * other.sin, sin * other.cos + cos * other.sin};
  }
};

// Solves M = E - e sin E by Newton's method.
Direction eccentric_anomaly(double mean_rad, double e) {
  double anomaly_rad = mean_rad;
  Direction anomaly = Direction::of(mean_rad);
  for (int i = 0; i < 20; ++i) {
    const double step_rad = (mean_rad - anomaly_rad + e * anomaly.sin) / (1 - e * anomaly.cos);
    anomaly_rad += step_rad;
    anomaly =
        std::abs(step_rad) < 1e-3 ? anomaly + Direction::of_small(step_rad) : Direction::of(anomaly_rad);
    if (std::abs(step_rad) < 1e-8) break;  // what is left is of the order of its square
  }
  return anomaly;
}

}  // namespace

double within_half_turn(double angle_rad) {
  constexpr double kTurnRad = 2 * std::numbers::pi;
  return angle_rad - kTurnRad * std::rint(angle_rad / kTurnRad);
}

double node_at_toe_rad(const Ephemeris& p) {
  const System system = p.satellite.system;
  const double into_week_s = seconds_from_ns(system_reading(system, p.toe).ns_of_week());
  return within_half_turn(p.omega0_rad - constants_of(system).earth.rate_radps * into_week_s);
}

SatelliteState kepler_state(const Ephemeris& p, double tk_s, double frame_rate_radps) {
  const double mean_motion_radps = p.mean_motion_radps() + p.delta_n_dot_radps2 * tk_s / 2;
  const Direction eccentric = eccentric_anomaly(p.m0_rad + mean_motion_radps * tk_s, p.e);
  const double radius_ratio = 1 - p.e * eccentric.cos;
  const Direction true_anomaly{(eccentric.cos - p.e) / radius_ratio,
                               std::sqrt(1 - p.e * p.e) * eccentric.sin / radius_ratio};
  const Direction latitude = true_anomaly + Direction::of(p.omega_rad);
  const Direction twice = latitude + latitude;

  const Direction u = latitude + Direction::of_small(p.cus_rad * twice.sin + p.cuc_rad * twice.cos);
  const double r_m =
      (p.sqrt_a * p.sqrt_a + p.a_dot_mps * tk_s) * radius_ratio + p.crs_m * twice.sin + p.crc_m * twice.cos;
  const Direction tilt =
      Direction::of(p.i0_rad + p.cis_rad * twice.sin + p.cic_rad * twice.cos + p.i_dot_radps * tk_s);
  const Direction node = Direction::of(node_at_toe_rad(p) + (p.omega_dot_radps - frame_rate_radps) * tk_s);

  const double x_m = r_m * u.cos;
  const double y_m = r_m * u.sin;
  return {{x_m * node.cos - y_m * tilt.cos * node.sin, x_m * node.sin + y_m * tilt.cos * node.cos,
           y_m * tilt.sin},
          constants_of(p.satellite.system).earth.relativity_f * p.e * p.sqrt_a * eccentric.sin};
}

void move_elements(Ephemeris& p, GpsTime toe) {
  const System system = p.satellite.system;
  const double tk_s = seconds_from_ns(toe - p.toe);
  const int weeks = system_reading(system, toe).week() - system_reading(system, p.toe).week();
  const auto weeks_s = static_cast<double>(weeks * kSecondsPerWeek);
  p.m0_rad = within_half_turn(p.m0_rad + p.mean_motion_radps() * tk_s);
  p.omega0_rad = p.omega0_rad + p.omega_dot_radps * tk_s - constants_of(system).earth.rate_radps * weeks_s;
  p.i0_rad += p.i_dot_radps * tk_s;
  p.toe = toe;
  p.omega0_rad = within_half_turn(p.omega0_rad);
  p.omega_rad = within_half_turn(p.omega_rad);
}

// Gauss-Newton. Each term's probe moves the satellite by about a metre.
Ephemeris without_rates(const Ephemeris& modern) {
  constexpr std::array<std::pair<double Ephemeris::*, double>, 15> kProbes = {
      {{&Ephemeris::sqrt_a, 1e-4},
       {&Ephemeris::e, 3e-8},
       {&Ephemeris::m0_rad, 3e-8},
       {&Ephemeris::delta_n_radps, 1e-11},
       {&Ephemeris::omega_rad, 3e-8},
       {&Ephemeris::omega0_rad, 3e-8},
       {&Ephemeris::omega_dot_radps, 1e-11},
       {&Ephemeris::i0_rad, 3e-8},
       {&Ephemeris::i_dot_radps, 1e-11},
       {&Ephemeris::cuc_rad, 3e-8},
       {&Ephemeris::cus_rad, 3e-8},
       {&Ephemeris::crc_m, 1},
       {&Ephemeris::crs_m, 1},
       {&Ephemeris::cic_rad, 3e-8},
       {&Ephemeris::cis_rad, 3e-8}}};
  constexpr int kPoints = 13;
  constexpr int kRows = 3 * kPoints;
  constexpr double kDamping = 1e-4;  // keeps terms that do the same from growing against each other
  const auto track_m = [&](const Ephemeris& p) {
    Eigen::VectorXd points_m(kRows);
    for (int i = 0; i < kPoints; ++i)
      points_m.segment<3>(3 * i) =
          state_at(p, p.toe, 3600.0 * p.fit_interval_h * (i / (kPoints - 1.0) - 0.5)).ecef_m;
    return points_m;
  };
  const Eigen::VectorXd wanted_m = track_m(modern);
  Ephemeris fitted = modern;
  fitted.a_dot_mps = fitted.delta_n_dot_radps2 = 0;
  for (int round = 0; round < 3; ++round) {
    const Eigen::VectorXd present_m = track_m(fitted);
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(kRows + kProbes.size(), kProbes.size());
    for (int term = 0; term < std::ssize(kProbes); ++term) {
      Ephemeris probed = fitted;
      probed.*kProbes[term].first += kProbes[term].second;
      slopes.col(term).head(kRows) = track_m(probed) - present_m;
      slopes(kRows + term, term) = kDamping;
    }
    Eigen::VectorXd misses_m = Eigen::VectorXd::Zero(slopes.rows());
    misses_m.head(kRows) = wanted_m - present_m;
    const Eigen::VectorXd steps = slopes.householderQr().solve(misses_m);
    for (int term = 0; term < std::ssize(kProbes); ++term)
      fitted.*kProbes[term].first += steps[term] * kProbes[term].second;
  }
  return fitted;
}

}  // namespace navforge::gnss
