#include "navforge/nav/fusion/hypothesis.hpp"

namespace navforge::fusion {

Hypothesis::Hypothesis(const Config& config, const Prior& prior)
    : cost(prior.cost), filter_(config.imu, prior), vehicle_(config.vehicle, filter_) {}

Cost Hypothesis::add(int64_t t_ns, const Motion& reading) {
  constexpr int64_t kStepNs = kNsPerSecond / 10;
  const int64_t before_ns = filter_.t_ns();
  filter_.advance(t_ns, reading);
  vehicle_.accumulate(filter_, seconds_from_ns(t_ns - before_ns));
  if (floor_div(t_ns, kStepNs) == floor_div(before_ns, kStepNs)) return {};
  filter_.propagate();
  return vehicle_.update(filter_);
}

Cost Hypothesis::add(const Config& /*config*/, const WheelSpeed& wheels) {
  vehicle_.add(filter_, wheels);
  return {};
}

template <class Aid, class Gnss>
Cost Hypothesis::add_gnss(const GnssModel& model, std::optional<Aid>& aid, const Gnss& measurement) {
  filter_.propagate();
  if (!aid) aid.emplace(model, filter_, measurement);
  const Vector3d before_mps = filter_.body_velocity_mps();
  const double gnss_cost = aid->update(filter_, measurement, gates_);
  vehicle_.shift(filter_.body_velocity_mps() - before_mps);
  return {.moving = gnss_cost};
}

Cost Hypothesis::add(const Config& config, const PositionFix& fix) {
  if (fix.velocity_enu_mps &&
      fix.velocity_enu_mps->head<2>().squaredNorm() >
          kGate1Dof * fix.velocity_covariance_enu_m2ps2.diagonal().head<2>().sum() + 1e-6) {
    vehicle_.note_motion();
  }
  return add_gnss(config.gnss, fixes_, fix);
}

Cost Hypothesis::add(const Config& config, const RangeEpoch& epoch) {
  return add_gnss(config.gnss, ranges_, epoch);
}

Estimate Hypothesis::estimate() const {
  Estimate estimate = filter_.estimate();
  vehicle_.describe(filter_, estimate);
  if (fixes_) estimate.fix_delay_s = fixes_->delay_s(filter_);
  if (ranges_) estimate.antenna = ranges_->antenna(filter_);
  estimate.positions = gates_.position.tally;
  estimate.velocities = gates_.velocity.tally;
  return estimate;
}

}  // namespace navforge::fusion
