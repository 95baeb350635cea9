#include "navforge/nav/receiver/solution/vector_navigator.hpp"

#include <fmt/core.h>

#include <utility>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/nav/receiver/solution/fix_solver.hpp"
#include "navforge/nav/receiver/solution/geometry.hpp"

namespace navforge::receiver {

VectorNavigator::VectorNavigator(const Config& config) : config_(config) {
  if (config.inertial) start_inertial();
}

void VectorNavigator::start_inertial() {
  fusion::Config filter = config_.inertial->filter;
  filter.gnss = {.antenna_body_m = filter.gnss.antenna_body_m,
                 .range_bias_m = 0,
                 .elevation_mask_deg = -90,
                 .troposphere = false};
  inertial_.emplace(filter);
}

void VectorNavigator::calibrate(const Epoch& epoch, const Fix& snapshot) {
  constexpr double kShare = 0.05;
  constexpr double kLargestMissM = 100;
  for (const Measurement& one : epoch.measurements) {
    if (!one.has_carrier) continue;
    if (!one.used) {
      offsets_m_.erase({one.satellite, one.signal});
      continue;
    }
    faulty_.erase(one.satellite);
    const double offset_m = one.pseudorange_m + one.transmitter->clock_m - snapshot.clock_m -
                            range_geometry_of(*one.transmitter, snapshot.position_ecef_m).range_m;
    double& mean_m = offsets_m_.emplace(std::pair(one.satellite, one.signal), offset_m).first->second;
    mean_m += kShare * (offset_m - mean_m);
  }
  calibrated_ns_ = epoch.t_ns;
  offsets_covariance_enu_m2_ +=
      (kinematic_ ? kShare : 1) * (snapshot.position_covariance_enu_m2 - offsets_covariance_enu_m2_);
  if (!kinematic_ ||
      (kinematic_->estimate().state.head<3>() - snapshot.position_ecef_m).norm() > kLargestMissM ||
      std::abs(kinematic_->estimate().state[3] - snapshot.clock_m) >
          kLargestMissM + std::abs(snapshot.clock_mps))
    kinematic_.emplace(epoch.t_ns, snapshot);
}

std::optional<fusion::AntennaEstimate> VectorNavigator::update_inertial(const fusion::RangeEpoch& ranges) {
  if (!next_sample_) next_sample_ = config_.inertial->next_sample();
  for (; next_sample_ && next_sample_->t_ns <= ranges.t_ns; next_sample_ = config_.inertial->next_sample())
    inertial_->push(*next_sample_);
  inertial_->push(ranges);
  const std::optional<fusion::Estimate> estimate = inertial_->estimate();
  if (!estimate || !estimate->antenna || estimate->antenna->t_ns != ranges.t_ns) return std::nullopt;
  return estimate->antenna;
}

// The kinematic filter needs no IMU, so it shows when the IMU's readings or its model are wrong. Among walls
// it may be the one that is misled.
void VectorNavigator::choose_estimate(const fusion::RangeEpoch& ranges, bool is_among_walls) {
  constexpr double kLargestSigmas = 6;
  constexpr double kSlack = 0.5;  // in m and m/s, for a manoeuvre that the kinematic filter lags
  constexpr int kLongestDisagreement = 20;
  estimate_ = kinematic_->estimate();
  const std::optional<fusion::AntennaEstimate> inertial = inertial_ ? update_inertial(ranges) : std::nullopt;
  if (!inertial) return;
  const Eigen::ArrayXd apart = (inertial->state - estimate_->state).array().abs();
  const bool agrees =
      (apart <
       kLargestSigmas * (inertial->covariance + estimate_->covariance).diagonal().array().sqrt() + kSlack)
          .all();
  disagreements_ = agrees || is_among_walls ? 0 : disagreements_ + 1;
  if (disagreements_ > kLongestDisagreement) {
    if (!std::exchange(has_warned_, true))
      warn(
          fmt::format("the IMU disagrees with the satellites at {:.1f} s, so its filter starts again; check "
                      "its axes, units and times",
                      seconds_from_ns(ranges.t_ns)));
    disagreements_ = 0;
    start_inertial();
  }
  const auto spread = [](const fusion::AntennaEstimate& one) {
    return one.covariance.diagonal().segment<3>(4).sum();
  };
  if (!agrees || spread(*inertial) > 4 * spread(*estimate_) + 0.01) return;
  estimate_ = inertial;
  ++coupled_epochs_;
}

// A weak signal's fault shows only in the mean of many epochs.
void VectorNavigator::find_fault(std::span<Measurement* const> heard,
                                 std::span<const Eigen::Array2d> residuals) {
  constexpr double kShare = 0.005;
  const double largest = 5 * std::sqrt(kShare / 2);
  for (size_t i = 0; i < heard.size(); ++i) {
    Eigen::Array2d& mean = mean_residuals_.emplace(heard[i]->satellite, Eigen::Array2d::Zero()).first->second;
    mean += kShare * ((heard[i]->has_carrier ? 0 : 1) * residuals[i].max(-4).min(4) - mean);
  }
  const auto worst = std::ranges::max_element(
      mean_residuals_, {}, [](const auto& entry) { return entry.second.abs().maxCoeff(); });
  if (heard.size() < 6 || worst->second.abs().maxCoeff() < largest) return;
  faulty_.insert(worst->first);
  mean_residuals_.clear();
}

std::optional<Fix> VectorNavigator::update(Epoch& epoch, const std::optional<Fix>& snapshot) {
  constexpr double kSlowErrorEpochs = 20;  // for which a code loop's error lasts
  constexpr double kLagSigmaMps = 0.15;    // of a Doppler that is the mean since the last epoch
  const bool is_checked = snapshot && snapshot->protection;
  if (is_checked || (snapshot && !kinematic_)) calibrate(epoch, *snapshot);
  if (!kinematic_) return snapshot;

  // The filters take one signal of each satellite.
  std::map<gnss::SatelliteId, Measurement*> best;
  for (Measurement& one : epoch.measurements) {
    if (!one.transmitter || !one.transmitter->healthy || !offsets_m_.contains({one.satellite, one.signal}))
      continue;
    if (faulty_.contains(one.satellite)) continue;
    Measurement*& chosen = best[one.satellite];
    if (chosen == nullptr || one.doppler_sigma_hz < chosen->doppler_sigma_hz) chosen = &one;
  }
  fusion::RangeEpoch ranges = {epoch.t_ns};
  std::vector<Measurement*> heard;
  for (const auto& [satellite, one] : best) {
    heard.push_back(one);
    const TransmitState& from = *one->transmitter;
    ranges.ranges.push_back(
        {.satellite = satellite,
         .ecef_m = from.ecef_m,
         .ecef_mps = from.ecef_mps,
         .pseudorange_m = one->pseudorange_m + from.clock_m - offsets_m_.at({satellite, one->signal}),
         .pseudorange_sigma_m =
             std::hypot(one->pseudorange_sigma_m, from.range_sigma_m, one->multipath_sigma_m) *
             (one->has_carrier ? std::sqrt(kSlowErrorEpochs) : 1),
         .rate_mps = from.clock_mps - one->doppler_hz * one->wavelength_m(),
         .rate_sigma_mps = std::hypot(one->doppler_sigma_hz * one->wavelength_m(), one->multipath_sigma_mps,
                                      one->has_carrier ? 0.02 : kLagSigmaMps)});
  }
  find_fault(heard, kinematic_->update(ranges));
  if (std::ranges::any_of(heard, [](const Measurement* one) { return one->multipath_sigma_m > 5; }) &&
      snapshot)
    walls_ns_ = epoch.t_ns;
  choose_estimate(ranges, walls_ns_ > epoch.t_ns - 10 * kNsPerSecond);
  if (is_checked) return snapshot;
  const std::optional<Fix> fix = fix_of(heard);
  return fix ? fix : snapshot;
}

std::optional<Fix> VectorNavigator::fix_of(std::span<Measurement* const> heard) const {
  constexpr double kOffsetDriftMps = 0.05;
  constexpr double kLargestOffsetDriftM = 10;
  const auto& [t_ns, state, covariance] = *estimate_;
  Fix fix = {.t_ns = t_ns - ns_from_seconds(state[3] / kSpeedOfLightMps),
             .place = geodetic_from_ecef(state.head<3>()),
             .position_ecef_m = state.head<3>(),
             .clock_m = state[3],
             .clock_mps = state[7]};
  if (!describe_geometry(heard, fix)) return std::nullopt;
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(fix.place).transpose();
  fix.velocity_enu_mps = enu_R_ecef * state.segment<3>(4);
  fix.position_covariance_enu_m2 =
      enu_R_ecef * covariance.topLeftCorner<3, 3>() * enu_R_ecef.transpose() + offsets_covariance_enu_m2_;
  // The atmosphere and any small fault have moved since the offsets were found.
  fix.position_covariance_enu_m2.diagonal().array() +=
      std::pow(std::min(kOffsetDriftMps * seconds_from_ns(t_ns - calibrated_ns_), kLargestOffsetDriftM), 2);
  fix.excluded.assign(faulty_.begin(), faulty_.end());
  fix.velocity_covariance_enu_m2ps2 = enu_R_ecef * covariance.block<3, 3>(4, 4) * enu_R_ecef.transpose();
  for (Measurement* one : heard) {
    one->used = true;
    one->look_along({fix.place, enu_R_ecef * (one->transmitter->ecef_m - fix.position_ecef_m)});
  }
  return fix;
}

std::optional<Guidance> VectorNavigator::guidance(const Channel& channel, int64_t sampled_ns,
                                                  GpsTime clock_time, const Broadcasts& broadcasts) const {
  constexpr double kWidestSigmaEdges = 0.3;
  constexpr double kWidestSigmaHz = 12;  // a quarter of the way to the null of 20 ms
  const Target& target = channel.target();
  const auto offset_m = offsets_m_.find({channel.satellite(), target.signal});
  if (!estimate_ || offset_m == offsets_m_.end() || !channel.ns_of_week(0)) return std::nullopt;
  const auto& [t_ns, state, covariance] = *estimate_;
  Guidance guidance = {sampled_ns, clock_time, state[3] + 2.3e7};
  Eigen::Vector4d row;
  for (int round = 0; round < 2; ++round) {
    const std::optional<TransmitState> from = transmit_state_of(
        broadcasts, channel.satellite(), *target.signal, clock_time, guidance.pseudorange_m);
    if (!from) return std::nullopt;
    const RangeGeometry geometry = range_geometry_of(*from, state.head<3>());
    row << -geometry.direction, 1;
    guidance.pseudorange_m = geometry.range_m + state[3] - from->clock_m + offset_m->second;
    guidance.rate_mps = geometry.rate_mps + row.dot(state.tail<4>()) - from->clock_mps;
  }
  const double sigma_m = std::sqrt(row.dot(covariance.topLeftCorner<4, 4>() * row));
  const double sigma_mps = std::sqrt(row.dot(covariance.bottomRightCorner<4, 4>() * row));
  if (sigma_m * target.signal->edge_rate_hz > kWidestSigmaEdges * kSpeedOfLightMps ||
      sigma_mps * target.carrier_hz > kWidestSigmaHz * kSpeedOfLightMps)
    return std::nullopt;
  return guidance;
}

}  // namespace navforge::receiver
