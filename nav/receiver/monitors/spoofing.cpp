#include "navforge/nav/receiver/monitors/spoofing.hpp"

#include <algorithm>
#include <utility>

namespace navforge::receiver {

// A copy that pulls away from a signal distorts its peak, and one that drowns it raises its C/N0. So does
// leaving a shadow, but neither beyond the usual nor with a rise in the band's power.
std::string_view SpoofingMonitor::signal_evidence(const Epoch& epoch, const Signals& loud) {
  constexpr double kDistortedM = 5;
  constexpr double kWidened = 0.03;
  constexpr double kWidthLastsS = 300;
  constexpr double kRaisedDb = 3;
  constexpr double kUnusualDbhz = 50;
  constexpr double kCreepDbps = 0.3;
  constexpr int64_t kSettlesNs = 3 * kNsPerSecond;
  std::set<gnss::SatelliteId> all;
  std::set<gnss::SatelliteId> distorted;
  std::set<gnss::SatelliteId> raised;
  for (const Measurement& one : epoch.measurements) {
    if (!one.has_carrier) continue;
    Level& level =
        levels_.emplace(std::pair(one.satellite, one.signal), Level{epoch.t_ns, epoch.t_ns}).first->second;
    const double since_s =
        std::min(seconds_from_ns(epoch.t_ns - std::exchange(level.last_ns, epoch.t_ns)), 1.0);
    const bool is_new = epoch.t_ns - level.first_ns < kSettlesNs;
    level.usual_dbhz =
        std::max(level.usual_dbhz,
                 std::min(one.cn0_dbhz, is_new ? INFINITY : level.usual_dbhz + kCreepDbps * since_s));
    level.usual_width += (is_new ? 1 : since_s / kWidthLastsS) * (one.peak_width - level.usual_width);
    all.insert(one.satellite);
    const bool is_strong = one.cn0_dbhz > std::max(38.0, level.usual_dbhz - 3);
    if (is_strong &&
        (one.distortion_m > kDistortedM || std::abs(one.peak_width - level.usual_width) > kWidened))
      distorted.insert(one.satellite);
    if (one.cn0_dbhz > std::max(level.usual_dbhz + kRaisedDb, loud.contains(one.signal) ? 0 : kUnusualDbhz))
      raised.insert(one.satellite);
  }
  const auto reaches = [&](size_t count, size_t thirds) {
    return count >= 4 && 3 * count >= thirds * all.size();
  };
  return reaches(distorted.size(), 1) ? "distortion" : reaches(raised.size(), 2) ? "power" : "";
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

std::optional<Alert> SpoofingMonitor::watch(const Epoch& epoch, const Signals& loud,
                                            std::optional<Fix>& fix) {
  constexpr int64_t kLastsNs = kNsPerSecond / 2;
  constexpr int64_t kBriefNs = 10 * kNsPerSecond;
  constexpr int64_t kHoldsNs = 120 * kNsPerSecond;
  constexpr double kSpoofedSigmaM = 300;
  constexpr double kSpoofedSigmaMps = 10;
  std::string_view evidence = signal_evidence(epoch, loud);
  suspect_since_ns_ = evidence.empty() ? std::nullopt : std::optional(suspect_since_ns_.value_or(epoch.t_ns));
  if (epoch.t_ns - suspect_since_ns_.value_or(epoch.t_ns) < kLastsNs) evidence = {};
  if (fix && fix->protection) {
    if (has_jumped(*fix)) evidence = "jump";
    last_fix_ = fix;
  }
  // A capture leaves no sign once it is complete, so the flag stays up while those signals are held. A brief
  // distortion that does not come back is none, as a drag takes longer to cross the peak.
  const bool was_raised = evidence_ns_.has_value();
  if (!was_raised && !evidence.empty() && raised_ns_ < epoch.t_ns - kHoldsNs) raised_ns_ = epoch.t_ns;
  may_be_captured_ = (was_raised && may_be_captured_) ||
                     (!evidence.empty() && (evidence != "distortion" || raised_ns_ < epoch.t_ns - kBriefNs));
  if (!evidence.empty()) evidence_ns_ = epoch.t_ns;
  for (const Measurement& one : epoch.measurements) {
    if (!evidence.empty() || held_ns_.contains(one.satellite)) held_ns_[one.satellite] = epoch.t_ns;
  }
  std::erase_if(held_ns_, [&](const auto& entry) { return epoch.t_ns - entry.second > 3 * kNsPerSecond; });
  if (may_be_captured_ ? evidence_ns_ < epoch.t_ns - kHoldsNs && held_ns_.size() < 4
                       : evidence_ns_ < epoch.t_ns - kBriefNs)
    evidence_ns_.reset();
  if (fix && evidence_ns_) {
    fix->position_covariance_enu_m2.diagonal().array() += kSpoofedSigmaM * kSpoofedSigmaM;
    fix->velocity_covariance_enu_m2ps2.diagonal().array() += kSpoofedSigmaMps * kSpoofedSigmaMps;
    fix->protection.reset();
  }
  if (was_raised == evidence_ns_.has_value()) return std::nullopt;
  return Alert{epoch.t_ns, Alert::Kind::kSpoofing, 0, evidence};
}

}  // namespace navforge::receiver
