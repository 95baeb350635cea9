#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/sensors/antenna.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"
#include "navforge/engine/sim/world/tracker.hpp"

namespace navforge::sim {

struct GnssReceiver;

/// The keys that "gps" and "observables" share.
struct ReceiverConfig {
  double rate_hz = 1;
  std::vector<const gnss::Signal*> signals;
  TrackingConfig tracking;

  /// `rate_hz` is the default.
  void read(const Keys& keys, StageConfig& stage, config::Help signals_help);
  GnssReceiver at(const Antenna& antenna, const Stage& stage) const;
};

/// A receiver that is modelled by its measurements, with no samples. Its clock keeps GPS time.
struct GnssReceiver : ReceiverConfig {
  Site site;
  uint64_t seed = 0;

  /// Null under an open sky, where the receiver measures the direct path.
  std::unique_ptr<Tracker> make_tracker(const gnss::Signal& signal, gnss::SatelliteId satellite) const {
    return site.needs_rays() ? std::make_unique<Tracker>(site, signal, satellite, tracking) : nullptr;
  }
};

/// Tracking noise is stated at 45 dB-Hz, and its variance is inversely proportional to C/N0.
inline double tracking_noise_scale(double cn0_dbhz) { return std::pow(10, (45 - cn0_dbhz) / 20); }

}  // namespace navforge::sim
