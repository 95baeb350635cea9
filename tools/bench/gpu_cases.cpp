#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/time/stopwatch.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/engine/sim/channels/plan/channel_planner.hpp"
#include "navforge/kernels/core/gpu.hpp"
#include "navforge/tools/bench/cases.hpp"

namespace navforge::bench {
namespace {

// A car with four antennas under all of GPS, for longer than a GPU can finish.
constexpr const char* kLongDrive = R"({
  "version": 1, "duration_s": 20000, "sky": {"elevation_mask_deg": 0},
  "trajectory": {"speed_mps": 15, "segments": [{"duration_s": 20, "turn_deg": 90}]},
  "antennas": [{"name": "a", "position_m": [0, 0, 1.2]}, {"name": "b", "position_m": [0, 1, 1.2]},
               {"name": "c", "position_m": [1, 0, 1.2]}, {"name": "d", "position_m": [1, 1, 1.2]}],
  "channels": [{"antenna": "a", "sample_rate_hz": 16368000}, {"antenna": "b", "sample_rate_hz": 16368000},
               {"antenna": "c", "sample_rate_hz": 16368000}, {"antenna": "d", "sample_rate_hz": 16368000}],
  "imus": [{"model": "consumer", "rate_hz": 200}]})";
constexpr size_t kMiB = size_t{1} << 20;

struct PipelineCase {
  bool stays_on_gpu;
  int batch_mib = 0;  // 0: the default
  int threads = available_cores();
  int gpu_count = 1;
};

// The mean over a stretch of samples.
double satellites_in_view(const sim::Scenario& scenario, int64_t first, int64_t end) {
  constexpr int kLooks = 32;
  sim::WaveformBank bank;
  sim::ChannelPlanner planner(scenario.stage, scenario.channels[0], bank);
  kernels::Plan plan;
  size_t sum = 0;
  for (int look = 0; look < kLooks; ++look) {
    planner.plan((first + (end - first) * look / kLooks) / kernels::kSegmentSamples, 1, plan);
    sum += plan.emitters().size();
  }
  return static_cast<double>(sum) / kLooks;
}

// The real scheduler, planning included, into a ring that is read as a user would. The clock starts once the
// tables and the ring's memory are there.
BenchFigures time_pipeline(const sim::Scenario& scenario, const PipelineCase& setup, double duration_s) {
  const kernels::SampleFormat format = scenario.channels[0].format;
  // First, while nothing else uses the bus.
  const double copy_bytes_per_s =
      setup.stays_on_gpu
          ? 0
          : kernels::pinned_copy_bytes_per_s(0, duration_s < 0.1 ? kMiB : 16 * kMiB, duration_s / 4);
  runtime::Simulation simulation(
      scenario, {.backend = {.kind = kernels::BackendKind::kCuda, .gpu_count = setup.gpu_count},
                 .threads = setup.threads,
                 // A short trial of the benchmark itself takes short batches.
                 .block_segments =
                     duration_s < 0.1
                         ? 1
                         : static_cast<int>(setup.batch_mib * kMiB / format.bytes(kernels::kSegmentSamples)),
                 .samples_on_gpu = setup.stays_on_gpu,
                 .all_streams = false});
  const config::Words names = sim::names_of(scenario.channels);
  streams::Stream& stream = simulation.array({names.begin(), names.end()});
  kernels::Ring::Reader reader(stream.ring);
  int64_t first = 0;
  int64_t end = 0;
  const auto read_for = [&](double seconds) {
    const Stopwatch stopwatch;
    first = end;
    while (const std::optional<kernels::Ring::Block> block = reader.next()) {
      end = block->first_index + static_cast<int64_t>(block->bytes.size() / names.size() / format.bytes(1));
      if (stopwatch.elapsed_s() >= seconds) break;
    }
    if (stream.ring.aborted()) throw JobError("the run was stopped");  // run_for throws the cause instead
    return stopwatch.elapsed_s();
  };
  double elapsed_s = 0;
  simulation.run_for([&] {
    read_for(0);
    read_for(duration_s / 2);
    elapsed_s = read_for(duration_s);
  });

  const double samples_per_s = static_cast<double>((end - first) * names.size()) / elapsed_s;
  BenchFigures figures = {
      {"satellite_samples_per_s", samples_per_s * satellites_in_view(scenario, first, end)}};
  if (setup.stays_on_gpu) return figures;
  const double bytes_per_s = samples_per_s * static_cast<double>(format.bytes(1));
  figures.insert(figures.end(),
                 {{"bytes_per_s", bytes_per_s}, {"share_of_plain_copy", bytes_per_s / copy_bytes_per_s}});
  return figures;
}

// A minute of an IMU for each seed, against all of the CPU's cores.
BenchFigures time_monte_carlo(const sim::Scenario& scenario, double scale) {
  const kernels::NoiseSlice slice = {0, 12'000, 0, std::max<int64_t>(1, std::llround(2000 * scale))};
  const kernels::ErrorModel model =
      runtime::named(scenario.sensors, "imu", "sensors").make_error_model(slice);
  const size_t bytes = slice.samples * slice.realisations * model.column_count() * sizeof(double);
  const auto seconds = [&](kernels::Backend backend, kernels::Place place) {
    const kernels::Memory memory = kernels::allocate(bytes, place);
    const Stopwatch stopwatch;
    kernels::fill_errors(backend, available_cores(), model, slice, {memory.bytes.get(), bytes, 0, place});
    return stopwatch.elapsed_s();
  };
  const kernels::Backend gpu = {kernels::BackendKind::kCuda};
  seconds(gpu, {kernels::Place::kGpu});  // loads the kernels
  return {{"into_device_ms", 1e3 * seconds(gpu, {kernels::Place::kGpu})},
          {"to_host_ms", 1e3 * seconds(gpu, {})},
          {"cpu_ms", 1e3 * seconds({}, {})}};
}

}  // namespace

std::vector<BenchCase> gpu_cases(const Options& options) {
  const auto gpu_count = static_cast<int>(kernels::gpu_status().gpus.size());
  if (gpu_count == 0) return {};
  const auto scenario = std::make_shared<const sim::Scenario>(sim::parse_scenario(kLongDrive));
  std::vector<BenchCase> cases;
  const auto add = [&](const std::string& name, PipelineCase setup) {
    cases.push_back({.name = name, .figures = [=, scale = options.scale] {
                       return time_pipeline(*scenario, setup, scale);
                     }});
  };
  for (const bool on_gpu : {true, false}) {
    const std::string name = on_gpu ? "cuda/into-device" : "cuda/to-host";
    add(name, {on_gpu});
    if (!options.gpu) continue;
    for (const int mib : {2, 16, 32}) add(fmt::format("{}/{}MiB", name, mib), {on_gpu, mib});
    for (int threads = 1; threads < available_cores(); threads *= 2)
      add(fmt::format("{}/{}threads", name, threads), {.stays_on_gpu = on_gpu, .threads = threads});
    if (gpu_count > 1) add(name + "/all-gpus", {.stays_on_gpu = on_gpu, .gpu_count = gpu_count});
  }
  cases.push_back({.name = "cuda/monte-carlo",
                   .figures = [=, scale = options.scale] { return time_monte_carlo(*scenario, scale); }});
  return cases;
}

}  // namespace navforge::bench
