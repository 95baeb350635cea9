#pragma once

#include <map>

#include "navforge/engine/sim/world/site.hpp"

namespace navforge::sim {

/// Gives wind-up its whole cycles, so that a carrier has no jump. They are counted from the run's start, in
/// one part that follows the antenna's heading and one for each satellite. The result is a pure function of
/// the time, and is cheap while that goes forwards.
class WindUpCounter {
 public:
  explicit WindUpCounter(Site site) : site_(std::move(site)) {}

  /// `seen` is the reception at that time. Zero if the sky has no wind-up.
  double cycles(const gnss::Signal& signal, gnss::SatelliteId satellite, int64_t t_ns,
                const gnss::Reception& seen);

 private:
  struct Count {
    int64_t step = -1;
    double cycles = 0;

    /// At the last of the even steps up to `t_ns`.
    template <class Wrapped>
    double until(int64_t t_ns, int64_t step_ns, Wrapped wrapped_cycles);
  };
  double heading_cycles(int64_t t_ns) const;

  Site site_;
  Count heading_;
  std::map<gnss::SatelliteId, Count> level_;
};

}  // namespace navforge::sim
