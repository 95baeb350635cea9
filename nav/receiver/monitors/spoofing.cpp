#include "navforge/nav/receiver/monitors/spoofing.hpp"

#include <algorithm>
#include <set>

namespace navforge::receiver {

// A copy that pulls away from a signal distorts its peak, and one that drowns it raises its C/N0.
std::string_view SpoofingMonitor::signal_evidence(const Epoch& epoch) {
  constexpr double kDistortedM = 5;
  constexpr double kRaisedDb = 3;
  constexpr double kUnusualDbhz = 50;
  constexpr double kCreepDbps = 0.05;
  constexpr int64_t kSettlesNs = 3 * kNsPerSecond;
  std::set<gnss::SatelliteId> all;
  std::set<gnss::SatelliteId> distorted;
  std::set<gnss::SatelliteId> raised;
  for (const Measurement& one : epoch.measurements) {
    if (!one.has_carrier) continue;
    Level& level =
        levels_.emplace(std::pair(one.satellite, one.signal), Level{epoch.t_ns, epoch.t_ns, 0}).first->second;
    const double most_dbhz =
        epoch.t_ns - level.first_ns < kSettlesNs
            ? INFINITY
            : level.usual_dbhz + kCreepDbps * seconds_from_ns(epoch.t_ns - level.last_ns);
    level = {level.first_ns, epoch.t_ns, std::max(level.usual_dbhz, std::min(one.cn0_dbhz, most_dbhz))};
    all.insert(one.satellite);
    if (one.distortion_m > kDistortedM && one.cn0_dbhz > std::max(35.0, level.usual_dbhz - 3))
      distorted.insert(one.satellite);
    if (one.cn0_dbhz > std::max(level.usual_dbhz + kRaisedDb, kUnusualDbhz)) raised.insert(one.satellite);
  }
  const auto is_most = [&](size_t count) { return count >= 4 && 3 * count >= 2 * all.size(); };
  return is_most(distorted.size()) ? "distortion" : is_most(raised.size()) ? "power" : "";
}

// Further than a car can go, or a crystal drift.
bool SpoofingMonitor::has_jumped(const Fix& fix) const {
  constexpr double kLongestGapS = 60;
  const double gap_s = last_fix_ ? seconds_from_ns(fix.t_ns - last_fix_->t_ns) : INFINITY;
  if (std::abs(gap_s) > kLongestGapS) return false;
  const double slack_m =
      30 + 6 * std::sqrt((fix.position_covariance_enu_m2 + last_fix_->position_covariance_enu_m2).trace());
  const Eigen::Vector3d moved_m =
      ecef_R_enu(fix.place).transpose() * (fix.position_ecef_m - last_fix_->position_ecef_m);
  return (moved_m - gap_s * (fix.velocity_enu_mps + last_fix_->velocity_enu_mps) / 2).norm() >
             slack_m + 2.5 * gap_s * gap_s ||
         std::abs(fix.clock_m - last_fix_->clock_m - gap_s * (fix.clock_mps + last_fix_->clock_mps) / 2) >
             slack_m + 100 + gap_s * gap_s;
}

std::optional<Alert> SpoofingMonitor::watch(const Epoch& epoch, std::optional<Fix>& fix) {
  constexpr int64_t kLastsNs = kNsPerSecond / 2;
  constexpr int64_t kHoldsNs = 120 * kNsPerSecond;  // as a capture leaves no sign once it is complete
  constexpr double kSpoofedSigmaM = 300;
  constexpr double kSpoofedSigmaMps = 10;
  std::string_view evidence = signal_evidence(epoch);
  suspect_since_ns_ = evidence.empty() ? std::nullopt : std::optional(suspect_since_ns_.value_or(epoch.t_ns));
  if (epoch.t_ns - suspect_since_ns_.value_or(epoch.t_ns) < kLastsNs) evidence = {};
  if (fix && fix->protection) {
    if (has_jumped(*fix)) evidence = "jump";
    last_fix_ = fix;
  }
  const bool was_raised = raised_until_ns_.has_value();
  if (!evidence.empty()) raised_until_ns_ = epoch.t_ns + kHoldsNs;
  if (raised_until_ns_ < epoch.t_ns) raised_until_ns_.reset();
  if (fix && raised_until_ns_) {
    fix->position_covariance_enu_m2.diagonal().array() += kSpoofedSigmaM * kSpoofedSigmaM;
    fix->velocity_covariance_enu_m2ps2.diagonal().array() += kSpoofedSigmaMps * kSpoofedSigmaMps;
    fix->protection.reset();
  }
  if (was_raised == raised_until_ns_.has_value()) return std::nullopt;
  return Alert{epoch.t_ns, Alert::Kind::kSpoofing, 0, evidence};
}

}  // namespace navforge::receiver
