#include "navforge/engine/jobs/fuse/inputs.hpp"

#include <fmt/format.h>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/jobs/fuse/ranges.hpp"
#include "navforge/engine/measurements/simulated.hpp"
#include "navforge/engine/ros/bag/bag.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"

namespace navforge::fuse {
namespace {

namespace fs = std::filesystem;

template <class Named>
const Named& named(const std::vector<Named>& all, const std::string& name, std::string_view flag) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return *found;

  throw InputError("{} is \"{}\"; it must be one of: {}", flag, excerpt(name),
                   fmt::join(sim::names_of(all), " "));
}

/// Where the GNSS of a run or a scenario comes from.
enum class Gnss { kFixes, kObservables, kReceiver };

std::string antenna_of_receiver(const sim::ScenarioConfig& scenario, const Options& options) {
  const std::string file = options.fixes + options.obs;
  const sim::Antenna& antenna = runtime::antenna_of_result(scenario, options.input, file);
  if (antenna.is_base) throw InputError("{} is of the base, and fusion needs the vehicle's", file);
  return antenna.name;
}

// What the scenario's keys say of the chosen sensors. Returns the antenna's name.
std::string adopt_scenario(const sim::ScenarioConfig& scenario, Gnss gnss, const Options& options,
                           Inputs& inputs) {
  Settings& settings = inputs.settings;
  const std::vector<sim::ImuConfig>& imus = scenario.sensors<sim::ImuConfig>();
  if (imus.empty()) throw InputError("{} has no IMU; fusion needs the scenario key \"imus\"", options.input);
  settings.imu = options.imu.empty() ? imus[0] : named(imus, options.imu, "--imu");
  adopt_vehicle(scenario, settings);

  const auto* gps = scenario.sensor<sim::GpsConfig>();
  const auto* observables = scenario.sensor<sim::ObservablesConfig>();
  std::string antenna;
  if (gnss == Gnss::kReceiver) {
    antenna = antenna_of_receiver(scenario, options);
    adopt_receiver_fixes(scenario.sky.truth, settings);
  } else if (gnss == Gnss::kFixes && gps != nullptr) {
    antenna = scenario.antennas[gps->antenna].name;
    adopt_fixes(*gps, scenario.sky.truth, settings);
  } else if (gnss == Gnss::kObservables && observables != nullptr) {
    antenna = scenario.antennas[observables->antennas[0]].name;
    adopt_observables(scenario, settings);
  } else {
    throw InputError(
        "{} has no {}", options.input,
        options.tight
            ? R"("observables", which --tight needs)"
            : R"(GNSS; add "gps" or "observables", or first run `navforge receive` into the run's folder)");
  }
  if (!options.antenna.empty()) antenna = options.antenna;

  fusion::GnssModel& model = settings.filter.gnss;
  model.antenna_body_m = named(scenario.antennas, antenna, "--antenna").mount.position_body_m;
  model.troposphere = scenario.sky.settings.troposphere;
  if (!scenario.sky.settings.ionosphere) model.ionosphere.reset();
  inputs.origin = scenario.origin.value_or().place;
  return antenna;
}

// The step that every kind of input shares, once its settings are known.
void open_readers(const Options& options, bool loose, Inputs& inputs) {
  inputs.imu = inputs.source->imu(inputs.settings.imu);
  if (!options.no_odometer) inputs.speeds = inputs.source->speeds();
  if (loose) inputs.fixes = inputs.source->fixes(inputs.settings.fix_assumptions());
}

// `logs` names files only.
void open_logs(const Options& logs, const measurements::LogContext& context, Inputs& inputs) {
  if (logs.imu.empty() || logs.fixes.empty() == logs.obs.empty())
    throw InputError("name a run's folder or a scenario; or logs, with --imu and one of --fixes and --obs");
  runtime::check_logs_agree(std::vector<fs::path>{logs.imu, logs.odometer, logs.fixes, logs.obs});
  for (const fs::path nav : logs.nav) runtime::check_logs_agree({&nav, 1});
  Settings& settings = inputs.settings;
  apply_filter_keys(logs.filter, logs.filter_settings, settings);

  const auto files = std::make_shared<measurements::LogFiles>();
  files->imu_file = logs.imu;
  files->fix_file = logs.fixes;
  files->odometer_file = logs.odometer;
  files->context = context;
  if (settings.filter.gnss.start != GpsTime()) files->context.start = settings.filter.gnss.start;
  inputs.source = files;
  open_readers(logs, logs.obs.empty(), inputs);
  if (!logs.obs.empty()) inputs.ranges = ranges_from_rinex(logs.obs, logs.nav, settings, files->context);
  inputs.gnss_name = logs.fixes + logs.obs;
  inputs.files = {logs.imu, logs.odometer, inputs.gnss_name, logs.filter};
}

void open_run(const Options& options, Inputs& inputs) {
  const runtime::RunFolder run(options.input);
  const fs::path& folder = run.folder;
  const sim::ScenarioConfig scenario = run.scenario();
  const bool has_gps = scenario.sensor<sim::GpsConfig>() != nullptr;
  const bool has_observables = scenario.sensor<sim::ObservablesConfig>() != nullptr;

  Options logs = options;
  Gnss gnss = Gnss::kReceiver;
  if (!options.fixes.empty()) {
    std::error_code missing;
    if (equivalent(options.fixes, folder / "gps.csv", missing)) gnss = Gnss::kFixes;
  } else if (options.tight && options.obs.empty() && !has_observables && run.has_result("received.obs")) {
    logs.obs = folder / "received.obs";
  } else if (options.obs.empty()) {
    const bool loose = !options.tight && (has_gps || run.has_result("fixes.csv"));
    gnss = !loose ? Gnss::kObservables : has_gps ? Gnss::kFixes : Gnss::kReceiver;
    if (loose) logs.fixes = folder / (has_gps ? "gps.csv" : "fixes.csv");
  }
  const std::string antenna = adopt_scenario(scenario, gnss, logs, inputs);

  if (gnss == Gnss::kObservables) logs.obs = folder / (antenna + ".obs");
  if (!logs.obs.empty() && logs.nav.empty()) {
    if (run.record_of("sky.nav") != nullptr) {
      logs.nav = {folder / "sky.nav"};
    } else if (run.has_result("received.nav")) {
      logs.nav = {folder / "received.nav"};
    }
  }
  logs.imu = folder / (inputs.settings.imu.name + ".csv");
  if (logs.odometer.empty() && scenario.sensor<sim::OdometerConfig>() != nullptr && !logs.no_odometer)
    logs.odometer = folder / "odometry.csv";
  inputs.settings.filter.gnss.start = run.start;
  open_logs(logs,
            {.leaps = LeapTable(scenario.sky.settings.extra_leap_second),
             .origin = inputs.origin,
             .exact_fixes = gnss == Gnss::kFixes},
            inputs);
}

// The options that name logs name topics.
void open_bag(const Options& options, Inputs& inputs) {
  if (options.tight || !options.obs.empty() || !options.nav.empty())
    throw InputError("a bag holds fixes and no observables, so --tight, --obs and --nav do not apply");
  if (!options.scenario_settings.empty() || !options.antenna.empty())
    throw InputError("--set and --antenna do not apply to a bag; the filter's keys are changed with --tune");
  const std::shared_ptr<ros::bags::Bag> bag =
      ros::bags::open_bag(options.input, {options.imu, options.fixes, options.odometer});
  inputs.source = bag;
  inputs.gnss_name = bag->fix_topic();
  if (const sim::ScenarioConfig* scenario = bag->scenario()) {
    adopt_scenario(*scenario, Gnss::kFixes, {.input = options.input, .imu = bag->imu_name()}, inputs);
  } else {
    bag->describe(inputs.settings.imu, inputs.settings.filter.gnss.antenna_body_m);
  }
  apply_filter_keys(options.filter, options.filter_settings, inputs.settings);
  open_readers(options, true, inputs);
  inputs.files = bag->files();
  inputs.files.emplace_back(options.filter);
}

}  // namespace

// Only the sensors that the filter reads are simulated.
Inputs open_inputs(std::shared_ptr<const sim::Scenario> scenario, const Options& options) {
  if (!(options.fixes + options.obs + options.odometer).empty() || !options.nav.empty())
    throw InputError("a scenario brings its own sensors; --fixes, --obs, --nav and --odometer are for files");
  const sim::Stage& stage = scenario->stage;
  Inputs inputs = {.files = scenario->document.inputs};
  const bool tight = options.tight || scenario->config.sensor<sim::GpsConfig>() == nullptr;
  const std::string antenna =
      adopt_scenario(scenario->config, tight ? Gnss::kObservables : Gnss::kFixes, options, inputs);
  Settings& settings = inputs.settings;
  inputs.origin = stage.origin.place;
  settings.filter.gnss.start = stage.start;
  if (settings.filter.gnss.ionosphere) settings.filter.gnss.ionosphere = stage.sky->klobuchar();
  apply_filter_keys(options.filter, options.filter_settings, settings);
  inputs.gnss_name = tight ? "observables/" + antenna : "gps";
  if (tight && std::ranges::count(scenario->sensors, antenna + ".obs", &sim::Sensor::name) == 0)
    throw InputError("--antenna is \"{}\", which has no observables", antenna);

  inputs.scenario = std::move(scenario);
  inputs.simulation =
      std::make_unique<runtime::Simulation>(*inputs.scenario, runtime::RunOptions{.all_streams = false});
  inputs.source = std::make_shared<measurements::Simulated>(*inputs.simulation);
  open_readers(options, !tight, inputs);
  if (!tight) return inputs;
  const RangeMaker maker = {{stage.sky, &stage.sky->constellation()}, stage.start, settings.gnss};
  inputs.ranges = streams::Reader<fusion::RangeEpoch>::of_ring<gnss::Observation>(
      inputs.simulation->sensor(antenna + ".obs"),
      [maker](auto epoch) { return maker.epoch_of(epoch[0].t_ns, epoch); });
  return inputs;
}

Inputs open_imu_alone(std::shared_ptr<const sim::Scenario> scenario, const Options& options,
                      const measurements::LogContext& context) {
  Inputs inputs;
  const auto files = std::make_shared<measurements::LogFiles>();
  files->imu_file = options.imu;
  files->context = context;
  if (scenario || !options.input.empty()) {
    const sim::ScenarioConfig config =
        scenario ? scenario->config : runtime::RunFolder(options.input).scenario();
    const std::vector<sim::ImuConfig>& imus = config.sensors<sim::ImuConfig>();
    if (imus.empty()) return inputs;
    inputs.settings.imu = options.imu.empty() ? imus[0] : named(imus, options.imu, "--imu");
    adopt_vehicle(config, inputs.settings);
    files->imu_file = fs::path(options.input) / (inputs.settings.imu.name + ".csv");
  } else if (options.imu.empty()) {
    return inputs;
  }
  apply_filter_keys(options.filter, {}, inputs.settings);
  inputs.source = files;
  if (scenario) {
    inputs.scenario = std::move(scenario);
    inputs.simulation =
        std::make_unique<runtime::Simulation>(*inputs.scenario, runtime::RunOptions{.all_streams = false});
    inputs.source = std::make_shared<measurements::Simulated>(*inputs.simulation);
  }
  inputs.imu = inputs.source->imu(inputs.settings.imu);
  if (inputs.simulation) inputs.simulation->start();
  return inputs;
}

Inputs open_inputs(const Options& options) {
  Inputs inputs;
  if (ros::bags::is_bag(options.input)) {
    open_bag(options, inputs);
    return inputs;
  }
  const bool is_scenario = !options.input.empty() && !fs::is_directory(options.input);
  if (!is_scenario && !options.scenario_settings.empty())
    throw InputError("--set changes a scenario; the filter's keys are changed with --tune");
  if (options.tight && !options.fixes.empty()) throw InputError("--tight reads --obs, not --fixes");
  if (options.input.empty() && !options.antenna.empty())
    throw InputError("--antenna names one of a scenario's; for logs, give --tune /gnss/antenna_m=[X,Y,Z]");
  if (is_scenario)
    return open_inputs(
        std::make_shared<sim::Scenario>(sim::load_scenario(options.input, options.scenario_settings)),
        options);
  options.input.empty() ? open_logs(options, {}, inputs) : open_run(options, inputs);
  return inputs;
}

}  // namespace navforge::fuse
