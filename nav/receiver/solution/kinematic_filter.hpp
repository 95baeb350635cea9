#pragma once

#include "navforge/nav/fusion/estimate.hpp"
#include "navforge/nav/fusion/measurements.hpp"
#include "navforge/nav/receiver/solution/fix.hpp"

namespace navforge::receiver {

/// A Kalman filter of the antenna and the clock for when there is no IMU. A car's acceleration is its noise.
class KinematicFilter {
 public:
  /// `t_ns` is the fix's epoch.
  KinematicFilter(int64_t t_ns, const Fix& fix);

  /// The ranges have neither atmosphere nor biases. Returns what is left of each range and its rate, in
  /// sigmas.
  std::vector<Eigen::Array2d> update(const fusion::RangeEpoch& epoch);
  const fusion::AntennaEstimate& estimate() const { return estimate_; }

 private:
  void propagate(int64_t t_ns);

  fusion::AntennaEstimate estimate_;
};

}  // namespace navforge::receiver
