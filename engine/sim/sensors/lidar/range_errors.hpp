#pragma once

#include "navforge/engine/sim/sensors/lidar/lidar_config.hpp"
#include "navforge/kernels/core/gaussian.hpp"

namespace navforge::sim {

class RangeErrors {
 public:
  RangeErrors(const LidarConfig& config, uint64_t seed, const std::string& name)
      : noise_m_(config.noise_m),
        dropout_share_(config.dropout_share),
        max_range_m_(config.layout.max_range_m),
        noise_(kernels::named_stream(seed, name + "/noise")),
        dropouts_(kernels::named_stream(seed, name + "/dropouts")) {}

  /// NaN for a dropout, and infinite for no return.
  float measured_m(double true_m, uint64_t beam) const {
    if (kernels::random_words(dropouts_, beam).v[0] * 0x1p-32 < dropout_share_) return NAN;
    const double range_m = true_m + noise_m_ * kernels::gaussian_q12(noise_, beam) / kernels::kGaussianOne;
    return range_m > max_range_m_ ? INFINITY : static_cast<float>(std::max(0.0, range_m));
  }

 private:
  double noise_m_;
  double dropout_share_;
  double max_range_m_;
  kernels::RandomStream noise_;
  kernels::RandomStream dropouts_;
};

}  // namespace navforge::sim
