#include "navforge/nav/fusion/aiding/range_aid.hpp"

#include <algorithm>

#include "navforge/engine/core/base/median.hpp"
#include "navforge/nav/fusion/aiding/range_geometry.hpp"

namespace navforge::fusion {
namespace {

constexpr double kUnknownClock = 300;  // in m or m/s, about the median residual

double median_residual(const std::vector<Innovation>& innovations) {
  std::vector<double> residuals;
  residuals.reserve(innovations.size());
  for (const Innovation& innovation : innovations) residuals.push_back(innovation.residual[0]);
  return median_of(std::move(residuals));
}

}  // namespace

RangeAid::RangeAid(const GnssModel& model, InertialFilter& filter, const RangeEpoch& first)
    : model_(model), clock_(filter.kalman.add_states(2, kUnknownClock)), last_ns_(first.t_ns) {}

void RangeAid::add_satellite_states(Kalman& kalman, gnss::SatelliteId satellite, int64_t t_ns) {
  constexpr double kSystemOffsetM = 30;
  if (!offsets_.contains(satellite.system)) offsets_[satellite.system] = kalman.add_states(1, kSystemOffsetM);
  if (model_.range_bias_m == 0) return;
  auto bias = std::ranges::find(biases_, satellite, &Bias::satellite);
  if (bias == biases_.end()) {
    // Reuse the state of a satellite that has been gone for long.
    bias = std::ranges::find_if(
        biases_, [&](const Bias& old) { return seconds_from_ns(t_ns - old.seen_ns) > model_.correlation_s; });
    if (bias == biases_.end()) bias = biases_.insert(bias, {satellite, kalman.add_states(1, 0), t_ns});
    bias->satellite = satellite;
    kalman.reset_state(bias->state, 0, model_.range_bias_m);
  }
  bias->seen_ns = t_ns;
}

void RangeAid::propagate(Kalman& kalman, const RangeEpoch& epoch) {
  const double interval_s = seconds_from_ns(epoch.t_ns - last_ns_);
  last_ns_ = epoch.t_ns;
  kalman.transform(clock_, MatrixXd{{1, interval_s}, {0, 1}});
  kalman.covariance.block<2, 2>(clock_, clock_) +=
      Eigen::Matrix2d{{square(interval_s) / 3, interval_s / 2}, {interval_s / 2, 1}} *
      (square(model_.drift_walk_mps_sqrts) * interval_s);
  kalman.covariance(clock_, clock_) += square(model_.clock_walk_m_sqrts) * interval_s;
  for (const Bias& bias : biases_)
    kalman.propagate_markov(bias.state, interval_s / model_.correlation_s, model_.range_bias_m);
  for (const SatelliteRange& range : epoch.ranges) add_satellite_states(kalman, range.satellite, epoch.t_ns);
}

std::vector<Innovation> RangeAid::innovations(const InertialFilter& filter, const RangeEpoch& epoch,
                                              Observable observable) const {
  const bool rates = observable == Observable::kRangeRate;
  constexpr double kLeastRangeSigmaM = 0.05;
  constexpr double kLeastRateSigmaMps = 0.005;
  const VectorXd& values = filter.kalman.values;
  const double ahead_s = seconds_from_ns(epoch.t_ns - filter.t_ns()) - values[clock_] / kSpeedOfLightMps;
  const Predicted position = filter.position_of(model_.antenna_body_m, ahead_s);
  const Predicted velocity = filter.velocity_of(model_.antenna_body_m, ahead_s);
  const double variance_m2ps2 =
      square(kLeastRateSigmaMps) + filter.velocity_variance_m2ps2(model_.antenna_body_m);
  const std::vector<PredictedRange> predicted = predict_ranges(model_, epoch, position.value, velocity.value);

  std::vector<Innovation> out;
  for (size_t i = 0; i < predicted.size(); ++i) {
    const SatelliteRange& range = epoch.ranges[i];
    const double sin_elevation = predicted[i].direction_ecef.dot(filter.ecef_R_local().col(2));
    if ((rates && !range.rate_mps) || sin_elevation < std::sin(model_.elevation_mask_deg * kRadPerDeg))
      continue;
    Innovation& row = out.emplace_back(Innovation::scalar(
        -predicted[i].direction_ecef.transpose().lazyProduct(rates ? velocity.jacobian : position.jacobian),
        rates ? *range.rate_mps - predicted[i].rate_mps : range.pseudorange_m - predicted[i].range_m,
        rates ? square(range.rate_sigma_mps) + variance_m2ps2
              : square(range.pseudorange_sigma_m) + square(kLeastRangeSigmaM)));
    const auto add_state = [&](int state) {
      row.jacobian(0, state) = 1;
      row.residual[0] -= values[state];
    };
    add_state(rates ? clock_ + 1 : clock_);
    if (rates) continue;
    add_state(offsets_.at(range.satellite.system));
    const auto bias = std::ranges::find(biases_, range.satellite, &Bias::satellite);
    if (bias != biases_.end()) add_state(bias->state);
  }
  return out;
}

double RangeAid::apply(InertialFilter& filter, const RangeEpoch& epoch, Observable observable,
                       Gate& gate) const {
  const bool rates = observable == Observable::kRangeRate;
  Kalman& kalman = filter.kalman;
  std::vector<Innovation> rows = innovations(filter, epoch, observable);
  if (rows.empty()) return 0;
  // Reset the clock if it is far off: at the start, and when a receiver steps it by a millisecond.
  double median = median_residual(rows);
  if (std::abs(median) > kUnknownClock) {
    const int state = rates ? clock_ + 1 : clock_;
    kalman.reset_state(state, kalman.values[state] + median, kUnknownClock);
    rows = innovations(filter, epoch, observable);
    median = median_residual(rows);
  }

  // While the clock is uncertain, the gate passes almost anything. So the likely outliers go last.
  const auto deviation = [&](const Innovation& row) { return std::abs(row.residual[0] - median); };
  std::ranges::stable_sort(rows, {}, deviation);
  if (gate.has_diverged(epoch.t_ns)) {
    const double sigma = std::hypot(deviation(rows[rows.size() / 2]) * 2, median);
    if (rates) {
      filter.inflate_velocity(sigma);
    } else {
      filter.inflate_position(sigma);
    }
    kalman.covariance.diagonal()[rates ? clock_ + 1 : clock_] += square(sigma);
  }
  double cost = 0;
  size_t passed = 0;
  for (const Innovation& row : rows) {
    const double nis = kalman.update(row, kGate1Dof);
    count_in(gate.tally, nis <= kGate1Dof);
    if (nis <= kGate1Dof) ++passed;
    cost += std::min(nis, kGate1Dof);
  }
  gate.note(epoch.t_ns, 2 * passed > rows.size(), filter.body_velocity_mps().norm());
  filter.correct();
  return cost;
}

std::optional<AntennaEstimate> RangeAid::antenna(const InertialFilter& filter) const {
  if (offsets_.empty()) return std::nullopt;
  const VectorXd& values = filter.kalman.values;
  const int offset = offsets_.begin()->second;
  const double ahead_s = seconds_from_ns(last_ns_ - filter.t_ns()) - values[clock_] / kSpeedOfLightMps;
  const Predicted position = filter.position_of(model_.antenna_body_m, ahead_s);
  const Predicted velocity = filter.velocity_of(model_.antenna_body_m, ahead_s);
  MatrixXd jacobian = MatrixXd::Zero(8, values.size());
  jacobian.topRows(3) = position.jacobian;
  jacobian.middleRows(4, 3) = velocity.jacobian;
  jacobian(3, clock_) = jacobian(3, offset) = jacobian(7, clock_ + 1) = 1;
  AntennaEstimate estimate = {.t_ns = last_ns_,
                              .covariance = jacobian * filter.kalman.covariance * jacobian.transpose()};
  estimate.state << position.value, values[clock_] + values[offset], velocity.value, values[clock_ + 1];
  return estimate;
}

double RangeAid::update(InertialFilter& filter, const RangeEpoch& epoch, GnssGates& gates) {
  propagate(filter.kalman, epoch);
  const double cost = apply(filter, epoch, Observable::kPseudorange, gates.position);
  return cost + apply(filter, epoch, Observable::kRangeRate, gates.velocity);
}

}  // namespace navforge::fusion
