#pragma once

#include <array>
#include <complex>
#include <span>

#include "navforge/engine/core/time/sample_clock.hpp"
#include "navforge/engine/sim/sensors/imu/imu_config.hpp"
#include "navforge/engine/sim/sensors/imu/imu_record.hpp"
#include "navforge/engine/sim/sensors/noise_reader.hpp"
#include "navforge/kernels/noise/error_models.hpp"

namespace navforge::sim {

using ImuAxisTerms = kernels::InertialErrors::Axis;

// The parts of the model that a run and a Monte Carlo call share.
ImuAxisTerms imu_axis_terms(const ImuConfig& config, uint64_t seed, int axis);
float imu_temperature_c(const ImuTemperature& model, int64_t t_ns);
double shake_gain(const ImuVibration& model, const ImuRecord& truth);
std::complex<double> tone_phasor(const ImuVibration& model, const SampleClock& clock, int64_t index);

/// Turns true motion into readings. For each triad, with x the true input plus vibration,
///
///   reading = saturate(quantise(M x + drift .* x + bias + white + G f)),
///
/// where M holds the misalignment and the fixed scale, and G f is the gyros' response to specific force.
/// kernels::InertialErrors does the same for many seeds, so change both together.
class ImuErrors {
 public:
  ImuErrors(const ImuConfig& config, uint64_t seed, kernels::Backend backend);

  /// On entry the records hold `t_ns`, `speed_mps`, and the true specific force and angular rate: for
  /// increments, their means over the interval. Everything else is filled in.
  void apply(int64_t first, std::span<ImuRecord> records);

  /// The sample from which `apply` must have been called in order for sample `index` to be right. It is
  /// earlier only where quantised increments carry their remainders, and then by less than a noise block.
  int64_t history_start(int64_t index) const;
  bool carries_remainders() const;

 private:
  // What stays fixed through the run.
  struct Triad {
    Eigen::Matrix3d response;  // M, with the fixed scale error on its diagonal
    Eigen::Vector3d scale, scale_per_c;
    Eigen::Vector3d bias, bias_per_c;
  };
  struct Axis {
    ImuAxisTerms fixed;
    double remainder = 0;
    NoiseReader white, markov_bias, bias_walk, scale_drift, vibration;
  };

  void apply_in_block(int64_t first, std::span<ImuRecord> records);
  void add_vibration(int64_t first, std::span<ImuRecord> records);
  template <bool kGyro, bool kAllTerms>
  void measure(int64_t first, std::span<ImuRecord> records);
  void digitise(int axis, int64_t first, std::span<ImuRecord> records);

  ImuConfig config_;
  SampleClock clock_;
  std::array<Axis, 6> axes_;
  Triad accelerometer_;
  Triad gyro_;
  Eigen::Matrix3d g_sensitivity_;
  // Whether there is a random walk, a scale drift, a temperature term or g-sensitivity.
  bool needs_all_terms_ = false;
  bool has_tone_ = false;
};

}  // namespace navforge::sim
