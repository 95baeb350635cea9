#pragma once

#include <map>
#include <span>

#include "navforge/nav/receiver/measurements.hpp"

namespace navforge::receiver {

/// Suspects a signal that is weaker than it should be, or whose peak is distorted, of being a reflection. A
/// loss that all satellites share, as under a jammer, is no sign.
class MultipathMonitor {
 public:
  /// Sets the multipath sigmas of measurements that have their elevations. Returns whether any is suspect.
  bool weigh(int64_t t_ns, std::span<Measurement* const> measurements);

 private:
  struct History {
    int64_t t_ns = 0;
    double best_dbhz = 0;
    double sigma_m = 0;
    double elevation_deg = 0;
  };

  std::map<std::pair<gnss::SatelliteId, const gnss::Signal*>, History> histories_;
  double clutter_ = 0;  // from 0 in the open to 1 among buildings
  int64_t last_ns_ = 0;
};

}  // namespace navforge::receiver
