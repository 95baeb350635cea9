#include "navforge/engine/sim/sensors/imu/imu_error_model.hpp"

#include "navforge/engine/sim/sensors/imu/imu.hpp"
#include "navforge/engine/sim/sensors/imu/imu_noise.hpp"

namespace navforge::sim {
namespace {

static_assert(kernels::kPieceSamples == NoiseReader::kBlockSamples, "both drop rounding's remainder there");

struct InertialTables {
  std::vector<ImuAxisTerms> axes;
  std::vector<kernels::InertialErrors::Sample> samples;
};

kernels::InertialErrors::Sample inertial_sample(const ImuConfig& config, const ImuSource& source,
                                                int64_t index) {
  ImuRecord truth{};
  source.fill_truth(index, {&truth, 1});
  const std::complex<double> tone = tone_phasor(config.vibration, source.clock(), index);
  kernels::InertialErrors::Sample sample = {
      .warmer_c = imu_temperature_c(config.temperature, truth.t_ns) - config.temperature.reference_c,
      .shake_gain = shake_gain(config.vibration, truth),
      .tone_sine = tone.imag(),
      .tone_cosine = tone.real()};
  Eigen::Vector<double, kImuAxes>::Map(sample.motion) << truth.accelerometer, truth.gyro;
  return sample;
}

}  // namespace

kernels::ErrorModel imu_error_model(const ImuConfig& config, const Stage& stage,
                                    const kernels::NoiseSlice& slice) {
  const ImuSource source(config, stage.trajectory, stage.seed);
  const auto tables = std::make_shared<InertialTables>();
  kernels::ErrorModel model = {.history = slice.first - source.history_start(slice.first), .tables = tables};
  for (int64_t index = slice.first - model.history; index < slice.first + slice.samples; ++index)
    tables->samples.push_back(inertial_sample(config, source, index));
  for (int64_t row = 0; row < slice.realisations; ++row) {
    for (int axis = 0; axis < kImuAxes; ++axis)
      tables->axes.push_back(imu_axis_terms(config, stage.seed + slice.first_realisation + row, axis));
  }

  const bool increments = config.output == ImuOutput::kIncrements;
  kernels::InertialErrors errors = {.axes = tables->axes,
                                    .samples = tables->samples,
                                    .interval_s = increments ? 1 / source.clock().rate_hz() : 1,
                                    .carries = source.carries_remainders()};
  const auto add = [&](const kernels::NoiseProcess& process) {
    if (process.kind == kernels::NoiseProcess::Kind::kZero) return -1;
    model.processes.push_back(process);
    return static_cast<int>(model.processes.size()) - 1;
  };
  for (int axis = 0; axis < kImuAxes; ++axis) {
    const ImuAxisNoise noise(config, stage.seed, axis);
    errors.processes[axis] = {add(noise.white()), add(noise.markov_bias()), add(noise.bias_walk()),
                              add(noise.scale_drift()), add(noise.vibration())};
  }
  model.columns = errors;
  return model;
}

}  // namespace navforge::sim
