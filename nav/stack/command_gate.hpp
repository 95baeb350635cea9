#pragma once

#include <cmath>
#include <cstdint>

#include "navforge/engine/core/plane/vehicle.hpp"

namespace navforge::stack {

enum class Verdict { kAccepted, kNotFinite, kBeyondLimits, kStale, kOutOfOrder };
inline constexpr const char* kVerdictNames[] = {"accepted", "not_finite", "beyond_limits", "stale",
                                                "out_of_order"};

/// Decides which commands a vehicle obeys. A command bears the stamp of the measurement that it answers, so
/// only the vehicle's own clock is ever read.
class CommandGate {
 public:
  /// With `allows_repeats`, a command may have the same stamp as the last.
  CommandGate(const Vehicle& vehicle, int64_t max_age_ns, bool allows_repeats = false)
      : vehicle_(vehicle), max_age_ns_(max_age_ns), allows_repeats_(allows_repeats) {}

  /// Of a command with no stamp.
  Verdict judge(double speed_mps, double steering_rad) const {
    constexpr double kFloatRounding = 1 + 1e-6;
    if (!std::isfinite(speed_mps) || !std::isfinite(steering_rad)) return Verdict::kNotFinite;
    if (std::abs(speed_mps) > kFloatRounding * vehicle_.max_speed_mps ||
        std::abs(steering_rad) > kFloatRounding * vehicle_.max_steering_deg * kRadPerDeg)
      return Verdict::kBeyondLimits;
    return Verdict::kAccepted;
  }

  Verdict judge(int64_t stamp_ns, double speed_mps, double steering_rad, int64_t now_ns) {
    if (const Verdict verdict = judge(speed_mps, steering_rad); verdict != Verdict::kAccepted) return verdict;
    // One from the future is from another clock, and would shut out all that follow.
    if (stamp_ns > now_ns || now_ns - stamp_ns > max_age_ns_) return Verdict::kStale;
    if (stamp_ns < last_ns_ || (stamp_ns == last_ns_ && !allows_repeats_)) return Verdict::kOutOfOrder;
    last_ns_ = stamp_ns;
    return Verdict::kAccepted;
  }

 private:
  Vehicle vehicle_;
  int64_t max_age_ns_;
  bool allows_repeats_;
  int64_t last_ns_ = INT64_MIN;
};

}  // namespace navforge::stack
