#pragma once

#include <span>

#include "navforge/nav/receiver/decoding/broadcasts.hpp"
#include "navforge/nav/receiver/measurements.hpp"

namespace navforge::receiver {

/// The ionosphere's delay on L1 along one line.
struct SlantDelay {
  double delay_m = 0;
  double sigma_m = 0;
  double shared_sigma_m = 0;  // of an error that all satellites have together
};

/// The broadcast models, and how wrong the satellites that are heard on two frequencies show them to be.
class IonosphereModel {
 public:
  explicit IonosphereModel(bool corrects) : corrects_(corrects) {}

  /// From SBAS's grid where there is one, and else from Klobuchar's terms.
  SlantDelay along(const gnss::LineOfSight& line, GpsTime time, const Broadcasts& broadcasts) const;
  /// The measurements are sorted by satellite, and have their elevations and atmospheres. Returns whether the
  /// sigmas have grown much.
  bool check(int64_t t_ns, std::span<Measurement* const> measurements);

 private:
  bool corrects_;
  double vertical_sigma_m_ = 0;
  int64_t checked_ns_ = 0;
};

}  // namespace navforge::receiver
