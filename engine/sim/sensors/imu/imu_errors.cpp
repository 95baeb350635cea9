#include "navforge/engine/sim/sensors/imu/imu_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/sim/sensors/imu/imu_noise.hpp"

namespace navforge::sim {
namespace {

double& imu_reading(ImuRecord& record, int axis) {
  return axis < 3 ? record.accelerometer[axis] : record.gyro[axis - 3];
}

// The largest reading, which is a whole number of steps. The margin keeps an exact multiple from losing one.
double full_scale(double range, double resolution) {
  if (range == 0) return HUGE_VAL;
  return resolution == 0 ? range : std::floor(range / resolution + 1e-6) * resolution;
}

}  // namespace

ImuAxisTerms imu_axis_terms(const ImuConfig& config, uint64_t seed, int axis) {
  // Averaging a tone over an interval scales it by a sinc, and delays it by half the interval.
  const double half_interval_cycles =
      config.output == ImuOutput::kIncrements
          ? config.vibration.tone_hz / SampleClock(config.rate_hz).rate_hz() / 2
          : 0;
  const double half_interval_rad = 2 * std::numbers::pi * half_interval_cycles;
  const double tone_gain = half_interval_rad == 0 ? 1 : std::sin(half_interval_rad) / half_interval_rad;

  const ImuAxisNoise noise(config, seed, axis);
  const TriadErrors& errors = axis < 3 ? config.errors.accelerometer : config.errors.gyro;
  const int row = axis % 3;
  const double tone = errors.vibration_tone[row] * tone_gain;
  const double tone_phase_rad = 2 * std::numbers::pi * (noise.tone_phase_cycles() - half_interval_cycles);
  ImuAxisTerms terms = {.bias = errors.bias[row] + noise.turn_on_bias(),
                        .bias_per_c = errors.bias_per_c[row],
                        .scale_per_c = errors.scale_per_c[row],
                        .tone_sine = tone * std::cos(tone_phase_rad),
                        .tone_cosine = tone * std::sin(tone_phase_rad),
                        .resolution = errors.resolution[row],
                        .range = full_scale(errors.range[row], errors.resolution[row])};
  Eigen::RowVector3d::Map(terms.response) = errors.response.row(row) + noise.misalignment_rad();
  terms.response[row] += errors.scale[row] + noise.turn_on_scale();
  if (axis >= 3)
    Eigen::RowVector3d::Map(terms.g_sensitivity) =
        config.errors.g_sensitivity.row(row) + noise.g_sensitivity();
  return terms;
}

float imu_temperature_c(const ImuTemperature& model, int64_t t_ns) {
  const double rise_c = model.end_c - model.start_c;
  const double to_come = rise_c == 0 ? 0 : std::exp(-seconds_from_ns(t_ns) / model.time_constant_s);
  return static_cast<float>(model.end_c - rise_c * to_come);
}

double shake_gain(const ImuVibration& model, const ImuRecord& truth) {
  return model.reference_speed_mps == 0 ? 1 : truth.speed_mps / model.reference_speed_mps;
}

std::complex<double> tone_phasor(const ImuVibration& model, const SampleClock& clock, int64_t index) {
  return std::polar(1.0, 2 * std::numbers::pi * clock.tone_phase_cycles(model.tone_hz, index));
}

ImuErrors::ImuErrors(const ImuConfig& config, uint64_t seed, kernels::Backend backend)
    : config_(config), clock_(config.rate_hz) {
  for (int axis = 0; axis < kImuAxes; ++axis) {
    const ImuAxisNoise noise(config, seed, axis);
    const ImuAxisTerms terms = imu_axis_terms(config, seed, axis);
    const int row = axis % 3;
    Triad& triad = axis < 3 ? accelerometer_ : gyro_;
    triad.response.row(row) = Eigen::RowVector3d::Map(terms.response);
    triad.scale[row] = terms.response[row] - 1;
    triad.scale_per_c[row] = terms.scale_per_c;
    triad.bias[row] = terms.bias;
    triad.bias_per_c[row] = terms.bias_per_c;
    axes_[axis] = {.fixed = terms,
                   .white = {backend, noise.white()},
                   .markov_bias = {backend, noise.markov_bias()},
                   .bias_walk = {backend, noise.bias_walk()},
                   .scale_drift = {backend, noise.scale_drift()},
                   .vibration = {backend, noise.vibration()}};
    if (axis >= 3) g_sensitivity_.row(row) = Eigen::RowVector3d::Map(terms.g_sensitivity);
    needs_all_terms_ |= !axes_[axis].bias_walk.is_zero() || !axes_[axis].scale_drift.is_zero() ||
                        terms.bias_per_c != 0 || terms.scale_per_c != 0;
    has_tone_ |= terms.tone_sine != 0 || terms.tone_cosine != 0;
  }
  needs_all_terms_ |= !g_sensitivity_.isZero(0);
}

bool ImuErrors::carries_remainders() const {
  return config_.output == ImuOutput::kIncrements &&
         std::ranges::any_of(axes_, [](const Axis& axis) { return axis.fixed.resolution > 0; });
}

int64_t ImuErrors::history_start(int64_t index) const {
  return carries_remainders() ? index - index % NoiseReader::kBlockSamples : index;
}

void ImuErrors::apply(int64_t first, std::span<ImuRecord> records) {
  while (!records.empty()) {
    const int64_t count = std::min<int64_t>(std::ssize(records),
                                            NoiseReader::kBlockSamples - first % NoiseReader::kBlockSamples);
    apply_in_block(first, records.first(count));
    first += count;
    records = records.subspan(count);
  }
}

void ImuErrors::apply_in_block(int64_t first, std::span<ImuRecord> records) {
  for (ImuRecord& record : records)
    record.temperature_c = imu_temperature_c(config_.temperature, record.t_ns);
  add_vibration(first, records);
  // The gyros go first, as they also respond to the true specific force.
  if (needs_all_terms_) {
    measure<true, true>(first, records);
    measure<false, true>(first, records);
  } else {
    measure<true, false>(first, records);
    measure<false, false>(first, records);
  }
  for (int axis = 0; axis < kImuAxes; ++axis) digitise(axis, first, records);
  if (config_.output == ImuOutput::kRates) return;
  const double interval_s = 1 / clock_.rate_hz();
  for (ImuRecord& record : records) {
    record.accelerometer *= interval_s;
    record.gyro *= interval_s;
  }
}

void ImuErrors::add_vibration(int64_t first, std::span<ImuRecord> records) {
  for (int64_t i = 0; has_tone_ && i < std::ssize(records); ++i) {
    const std::complex<double> tone = tone_phasor(config_.vibration, clock_, first + i);
    for (int axis = 0; axis < kImuAxes; ++axis)
      imu_reading(records[i], axis) +=
          axes_[axis].fixed.tone_sine * tone.imag() + axes_[axis].fixed.tone_cosine * tone.real();
  }
  for (int axis = 0; axis < kImuAxes; ++axis) {
    if (axes_[axis].vibration.is_zero()) continue;
    const double* shake = axes_[axis].vibration.from(first);
    for (ImuRecord& record : records)
      imu_reading(record, axis) += shake_gain(config_.vibration, record) * *shake++;
  }
}

template <bool kGyro, bool kAllTerms>
void ImuErrors::measure(int64_t first, std::span<ImuRecord> records) {
  using Rows = std::array<const double*, 3>;
  Rows white, markov_bias, bias_walk, scale_drift;
  for (int row = 0; row < 3; ++row) {
    Axis& axis = axes_[kGyro ? row + 3 : row];
    white[row] = axis.white.from(first);
    markov_bias[row] = axis.markov_bias.from(first);
    bias_walk[row] = axis.bias_walk.from(first);
    scale_drift[row] = axis.scale_drift.from(first);
  }
  const Triad triad = kGyro ? gyro_ : accelerometer_;  // a copy, which the stores below cannot alias
  const Eigen::Vector3f fixed_scale = triad.scale.cast<float>();
  for (size_t i = 0; i < records.size(); ++i) {
    const auto drawn = [i](const Rows& rows) { return Eigen::Vector3d(rows[0][i], rows[1][i], rows[2][i]); };
    ImuRecord& record = records[i];
    Eigen::Vector3d& reading = kGyro ? record.gyro : record.accelerometer;
    Eigen::Vector3f& scale_error = kGyro ? record.gyro_scale_error : record.accelerometer_scale_error;
    Eigen::Vector3d sensed = triad.response.col(0) * reading.x() + triad.response.col(1) * reading.y() +
                             triad.response.col(2) * reading.z();
    Eigen::Vector3d bias = triad.bias + drawn(markov_bias);
    if constexpr (kAllTerms) {
      const double warmer_c = record.temperature_c - config_.temperature.reference_c;
      const Eigen::Vector3d drift = drawn(scale_drift) + triad.scale_per_c * warmer_c;
      sensed += drift.cwiseProduct(reading);
      if constexpr (kGyro) {
        const Eigen::Vector3d& force = record.accelerometer;
        sensed += g_sensitivity_.col(0) * force.x() + g_sensitivity_.col(1) * force.y() +
                  g_sensitivity_.col(2) * force.z();
      }
      bias += drawn(bias_walk) + triad.bias_per_c * warmer_c;
      scale_error = (triad.scale + drift).cast<float>();
    } else {
      scale_error = fixed_scale;
    }
    reading = sensed + (bias + drawn(white));
    (kGyro ? record.gyro_bias_radps : record.accelerometer_bias_mps2) = bias;
  }
}

// An integrating sensor keeps what rounding leaves for its next increment. Dropping that remainder once in
// each block costs at most half a step, and lets a slice start without the whole history.
void ImuErrors::digitise(int axis, int64_t first, std::span<ImuRecord> records) {
  const ImuAxisTerms& terms = axes_[axis].fixed;
  double& remainder = axes_[axis].remainder;
  if (terms.resolution == 0 && std::isinf(terms.range)) return;
  if (first % NoiseReader::kBlockSamples == 0) remainder = 0;
  for (ImuRecord& record : records) {
    double& reading = imu_reading(record, axis);
    if (terms.resolution > 0) {
      const double exact = reading + remainder;
      reading = std::rint(exact / terms.resolution) * terms.resolution;
      if (config_.output == ImuOutput::kIncrements) remainder = exact - reading;
    }
    reading = std::clamp(reading, -terms.range, terms.range);
  }
}

}  // namespace navforge::sim
