#pragma once

#include <map>

#include "navforge/nav/fusion/aiding/gate.hpp"
#include "navforge/nav/fusion/inertial_filter.hpp"
#include "navforge/nav/fusion/measurements.hpp"

namespace navforge::fusion {

/// Tight coupling, with any number of satellites. Its states are the receiver's clock and drift, an offset
/// for each system, and a correlated error for each satellite in view.
class RangeAid {
 public:
  RangeAid(const GnssModel& model, InertialFilter& filter, const RangeEpoch& first);

  /// Returns the sum of the normalised innovations squared, each capped at its gate.
  double update(InertialFilter& filter, const RangeEpoch& epoch, GnssGates& gates);

  /// At the last epoch, if any had a range. The clock is that of the first system.
  std::optional<AntennaEstimate> antenna(const InertialFilter& filter) const;

 private:
  enum class Observable { kPseudorange, kRangeRate };
  struct Bias {
    gnss::SatelliteId satellite;
    int state;
    int64_t seen_ns;
  };

  void propagate(Kalman& kalman, const RangeEpoch& epoch);
  void add_satellite_states(Kalman& kalman, gnss::SatelliteId satellite, int64_t t_ns);
  std::vector<Innovation> innovations(const InertialFilter& filter, const RangeEpoch& epoch,
                                      Observable observable) const;
  double apply(InertialFilter& filter, const RangeEpoch& epoch, Observable observable, Gate& gate) const;

  GnssModel model_;
  int clock_;  // in metres; its drift is next
  int64_t last_ns_;
  std::map<gnss::System, int> offsets_;
  std::vector<Bias> biases_;
};

}  // namespace navforge::fusion
