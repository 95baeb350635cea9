#include "navforge/engine/api/state.hpp"
#include "navforge/engine/jobs/map/map_job.hpp"
#include "navforge/engine/jobs/score/score.hpp"
#include "navforge/engine/sim/sensors/imu/imu_noise.hpp"

namespace navforge::api {
namespace {

kernels::NoiseSlice kernel_slice(const NoiseSlice& slice) {
  constexpr double kMostValues = 0x1p31;
  const double samples = checked("samples", static_cast<double>(slice.samples), 1, kMostValues);
  checked("realisations", static_cast<double>(slice.realisations), 1, std::floor(kMostValues / samples));
  checked("first", static_cast<double>(slice.first), 0, kernels::kNoiseSamples - samples);
  return {slice.first, slice.samples, 0, slice.realisations};
}

// One process takes the CPU less time than its values take to come back from a GPU, so "auto" stays here.
kernels::Backend bulk_backend(const NoiseSlice& slice) { return runtime::choose_backend(slice.backend); }

}  // namespace

std::string score(const std::filesystem::path& run_folder, const ScoreOptions& options) {
  score::Options flags = {run_folder,     {},           options.receiver_antenna,
                          options.from_s, options.to_s, options.observations};
  for (const auto& [path, frame, format, offset_s, separation_m, align, fit, fit_scale] : options.results)
    flags.results.push_back({path, frame, format, offset_s, separation_m, align, fit, fit_scale});
  return translated([&] { return config::json_text(score_run(flags)); });
}

void make_map(const std::filesystem::path& log, const std::filesystem::path& folder, double resolution_m,
              bool force, const Poll& poll) {
  if (folder.empty()) throw InputError("make_map needs a folder");
  const auto progress = [&](double /*share*/) {
    if (poll) poll();
  };
  translated([&] {
    map::map_into_folder({.log = log, .folder = folder, .resolution_m = resolution_m, .force = force},
                         progress);
  });
}

std::vector<double> imu_errors(const Scenario& scenario, std::string_view imu, int axis,
                               const NoiseSlice& slice) {
  const sim::ScenarioConfig& config = ScenarioState::of(scenario)->scenario.config;
  return translated([&] {
    checked("axis", axis, 0, sim::kImuAxes - 1);
    return imu_error_realisations(runtime::named(config.sensors<sim::ImuConfig>(), imu, "IMUs"), config.seed,
                                  axis, kernel_slice(slice), bulk_backend(slice));
  });
}

std::vector<double> noise(const NoiseProcess& process, const NoiseSlice& slice) {
  return translated([&] {
    const kernels::NoiseSlice part = kernel_slice(slice);
    const kernels::RandomStream stream = kernels::named_stream(process.seed, process.name);
    const double sigma = checked("sigma", process.sigma, 0, 1e100);
    const double initial_sigma = checked("initial_sigma", process.initial_sigma.value_or(sigma), 0, 1e100);
    const double samples = checked("correlation_samples", process.correlation_samples, 0, INFINITY);
    std::vector<double> values(slice.samples * slice.realisations);
    fill_noise(bulk_backend(slice),
               samples == 0          ? white_noise(stream, sigma)
               : std::isinf(samples) ? random_walk(stream, sigma, initial_sigma)
                                     : gauss_markov(stream, sigma, samples, initial_sigma),
               part, values);
    return values;
  });
}

}  // namespace navforge::api
