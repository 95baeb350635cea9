#include "navforge/engine/api/state.hpp"

namespace navforge::api {
namespace {

constexpr int64_t kErrorColumns = 6;
constexpr double kMostSeeds = 1e7;

// A GPU that the user did not name gives way to the CPU if it fails.
void fill_or_fall_back(const runtime::RunOptions& options, const kernels::ErrorModel& model,
                       const kernels::NoiseSlice& slice, const kernels::Destination& to, const Poll& poll) {
  constexpr double kCpuSecondsPerValue = 6e-9;
  const auto values = static_cast<double>(slice.samples * slice.realisations) *
                      static_cast<double>(model.processes.size() + kErrorColumns);
  // Many cores make the errors sooner than they come back from a GPU.
  constexpr double kDownloadBytesPerS = 3e9;
  const double saved_s =
      values * kCpuSecondsPerValue / options.threads - static_cast<double>(to.count) / kDownloadBytesPerS;
  const kernels::Backend backend =
      backend_for(options.backend, runtime::GpuWork::kNoise, std::max(0.0, saved_s));
  try {
    kernels::fill_errors(backend, options.threads, model, slice, to, poll);
  } catch (const kernels::GpuError& error) {
    if (!backend.is_auto) throw;
    runtime::give_up_on_gpu(error);
    kernels::fill_errors(backend.on_host(), options.threads, model, slice, to, poll);
  }
}

SensorErrors errors_of(const sim::Sensor& sensor, int64_t seeds, const runtime::RunOptions& options,
                       const Poll& poll) {
  const streams::StreamLayout layout(sensor.make_source({})->clock(), 8, options.from_ns, *options.to_ns);
  const kernels::NoiseSlice slice = {layout.first_record(), layout.record_count(), 0, seeds};
  const auto count = static_cast<size_t>(seeds * slice.samples * kErrorColumns);
  const kernels::Memory memory =
      allocate_result(count * sizeof(double), options, "take fewer seeds, or a slice");
  fill_or_fall_back(options, sensor.make_error_model(slice), slice,
                    {memory.bytes.get(), count * sizeof(double), 0, memory.place}, poll);

  SensorErrors errors = {sensor.name,
                         {},
                         {reinterpret_cast<double*>(memory.bytes.get()), count},
                         memory.bytes,
                         gpu_of(memory.place)};
  for (int64_t index = layout.first_record(); index < layout.end_record(); ++index)
    errors.t_ns.push_back(layout.clock().time_ns(index));
  return errors;
}

}  // namespace

std::vector<SensorErrors> Scenario::monte_carlo(int64_t seeds, const RunOptions& options,
                                                const Poll& poll) const {
  return translated([&] {
    checked("seeds", static_cast<double>(seeds), 1, kMostSeeds);
    runtime::RunOptions run = engine_options(options, *state_, runtime::GpuWork::kNoise);
    run.to_ns = runtime::slice_end_ns(state_->scenario, run);
    std::vector<SensorErrors> all;
    for (const sim::Sensor& sensor : state_->scenario.sensors) {
      if (sensor.make_error_model) all.push_back(errors_of(sensor, seeds, run, poll));
    }
    if (all.empty())
      throw InputError(state_->name + " has neither an IMU nor gps, so it has no errors to make");
    return all;
  });
}

}  // namespace navforge::api
