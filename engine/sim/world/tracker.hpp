#pragma once

#include <optional>

#include "navforge/engine/sim/world/clear_view.hpp"
#include "navforge/engine/sim/world/rays.hpp"
#include "navforge/engine/sim/world/tracking_loops.hpp"

namespace navforge::sim {

/// One channel of a receiver that has no samples. Lock is judged from the knots that have gone by, so every
/// result is a pure function of the time, which is not negative.
class Tracker {
 public:
  Tracker(Site site, const gnss::Signal& signal, gnss::SatelliteId satellite, const TrackingConfig& config);

  /// None without lock.
  std::optional<Tracked> track(const AntennaPose& at);
  /// For a time with lock: since when the carrier has been followed on one ray without a break.
  /// Cheap while the time goes forwards, and back over a clear view in the time that `motion` covers.
  int64_t locked_since_ns(int64_t t_ns, const MotionBound& motion = {});

 private:
  struct Verdict {
    int64_t knot = -1;
    bool strong = false;
    bool same_lead = false;  // as at the knot before
  };
  Verdict verdict_at(int64_t knot);
  bool has_lock(int64_t knot);
  int64_t earliest_sure_lock(int64_t knot, const MotionBound& motion) const;
  Tracked settle(const Rays& rays, const AntennaPose& at);
  ArrivingRay scintillation_at(int64_t t_ns);

  RayTrack rays_;
  std::vector<double> noise_rises_;  // that each jammer causes at its full power, against thermal noise
  gnss::SatelliteId satellite_;
  TrackingConfig config_;
  int64_t waiting_knots_;
  std::vector<Verdict> verdicts_;
  int64_t last_asked_knot_ = 0;
  int64_t last_since_knot_ = 0;
};

}  // namespace navforge::sim
