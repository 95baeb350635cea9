#include "navforge/nav/receiver/solution/multipath.hpp"

#include <algorithm>

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge::receiver {
namespace {

constexpr double kReflectedSigmaM = 40;   // a detour across a street and back
constexpr double kReflectedSigmaMps = 8;  // a car's speed, seen from a wrong direction
constexpr double kClutterSigmaM = 12;     // at the horizon, of any signal while others are suspect
constexpr double kClutterLastsS = 10;
constexpr double kCertainDb = 4;  // of weakness beyond what is allowed
constexpr double kCertainDistortionM = 10;
constexpr double kMissingSuspicion = 0.7;  // of a satellite that is gone, though it cannot have set
constexpr double kMissedAboveDeg = 15;
constexpr int64_t kMissedForNs = 600 * kNsPerSecond;
constexpr double kUsualSwingDb = 2.5;  // of one satellite's C/N0 in the open
constexpr double kForgetsDbps = 0.02;  // faster than a satellite sets
constexpr double kSettlesS = 1.5;      // for the DLL to leave a reflection's delay

// How far below the strongest a satellite may be in the open, by its own power and a patch antenna's pattern.
double allowed_db(double elevation_deg) {
  return 5 + 10 * std::pow(1 - std::sin(elevation_deg * kRadPerDeg), 2);
}

}  // namespace

bool MultipathMonitor::weigh(int64_t t_ns, std::span<Measurement* const> measurements) {
  std::map<const gnss::Signal*, double> strongest_dbhz;
  double shared_loss_db = INFINITY;
  for (const Measurement* one : measurements) {
    History& history = histories_[{one->satellite, one->signal}];
    const double since_s = std::abs(seconds_from_ns(t_ns - history.t_ns));
    history = {t_ns, std::max(one->cn0_dbhz, history.best_dbhz - kForgetsDbps * since_s),
               history.sigma_m * std::exp(-since_s / kSettlesS), one->elevation_deg};
    strongest_dbhz[one->signal] = std::max(strongest_dbhz[one->signal], one->cn0_dbhz);
    shared_loss_db = std::min(shared_loss_db, history.best_dbhz - one->cn0_dbhz);
  }
  std::map<gnss::SatelliteId, double> suspicions;
  for (const auto& [key, history] : histories_) {
    if (history.t_ns != t_ns && t_ns - history.t_ns < kMissedForNs && history.elevation_deg > kMissedAboveDeg)
      suspicions[key.first] = kMissingSuspicion;
  }
  for (const Measurement* one : measurements) suspicions[one->satellite] = 0;
  for (Measurement* one : measurements) {
    History& history = histories_[{one->satellite, one->signal}];
    const double excess_db = std::max(history.best_dbhz - shared_loss_db - kUsualSwingDb,
                                      strongest_dbhz[one->signal] - allowed_db(one->elevation_deg)) -
                             one->cn0_dbhz;
    history.sigma_m =
        std::max(history.sigma_m, kReflectedSigmaM * std::clamp(excess_db / kCertainDb, 0.0, 1.0));
    one->multipath_sigma_m = std::max(history.sigma_m, one->distortion_m);
    const double suspicion = history.sigma_m / kReflectedSigmaM;
    one->multipath_sigma_mps = kReflectedSigmaMps * suspicion * suspicion;
    double& of_satellite = suspicions[one->satellite];
    of_satellite =
        std::max({of_satellite, suspicion, std::min(one->distortion_m / kCertainDistortionM, 1.0)});
  }
  double suspects = 0;
  for (const auto& [satellite, suspicion] : suspicions) suspects += suspicion;
  // One weak or missing satellite proves little. Several show walls, whose strongest reflections look like
  // direct signals.
  clutter_ = std::max(clutter_ * std::exp(-std::abs(seconds_from_ns(t_ns - last_ns_)) / kClutterLastsS),
                      std::clamp(suspects - 1, 0.0, 1.0));
  last_ns_ = t_ns;
  bool any = false;
  for (Measurement* one : measurements) {
    const double floor_m = clutter_ * kClutterSigmaM * std::cos(one->elevation_deg * kRadPerDeg);
    one->multipath_sigma_m = std::max(one->multipath_sigma_m, floor_m);
    any = any || one->multipath_sigma_m > 0.01;
  }
  return any;
}

}  // namespace navforge::receiver
