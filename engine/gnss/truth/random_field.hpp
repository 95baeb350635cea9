#pragma once

#include <Eigen/Core>
#include <string_view>
#include <vector>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::gnss {

/// A seeded sum of waves over time and the globe, with zero mean and unit variance. It is smooth, and has a
/// value on every date.
class RandomField {
 public:
  /// Periods and wavelengths shrink together, in even steps of their logarithms.
  struct Spectrum {
    int waves;
    double longest_s;
    double shortest_s;
    double slope;          // an amplitude goes as this power of the period
    double longest_m = 0;  // zero: the same everywhere
    double shortest_m = 0;
  };

  /// Zero throughout.
  RandomField() = default;
  RandomField(const Spectrum& spectrum, uint64_t seed, std::string_view name);

  /// `up` is a unit vector from the Earth's centre.
  double at(GpsTime time, const Eigen::Vector3d& up = Eigen::Vector3d::Zero()) const;
  /// A positive factor with a mean near 1, whose logarithm has this standard deviation.
  double factor_at(GpsTime time, const Eigen::Vector3d& up, double sigma) const {
    return std::exp(sigma * at(time, up) - sigma * sigma / 2);
  }

 private:
  struct Wave {
    double amplitude;
    int64_t period_ns;
    double phase_rad;
    Eigen::Vector3d rad_per_radius;
  };
  std::vector<Wave> waves_;
};

}  // namespace navforge::gnss
