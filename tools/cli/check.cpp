#include <algorithm>

#include "commands.hpp"
#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/ros/bag/bag.hpp"
#include "navforge/engine/runtime/folder/run_folder.hpp"
#include "navforge/engine/runtime/memory_limit.hpp"
#include "navforge/engine/sim/sensors/truth/satellite_truth.hpp"

namespace navforge::cli {
namespace {

void print_visible_satellites(const sim::Stage& stage) {
  sim::Channel listener = {.antenna = stage.antennas[0]};
  for (const gnss::SystemFacts& facts : gnss::kSystems) {
    const auto first = std::ranges::find(gnss::signal_table(), facts.system, &gnss::Signal::system);
    if (first != gnss::signal_table().end()) listener.signals.push_back(&*first);
  }
  sim::SatelliteTruthSource source(stage, {listener}, 1);
  std::vector<sim::SignalTruth> signals(source.parts_per_record());
  source.produce(0, signals);
  std::erase_if(signals, [](const sim::SignalTruth& truth) { return !truth.visible; });

  fmt::print("\nSatellites visible at the start: {}\n", signals.size());
  const std::span<const gnss::SatelliteId> all = stage.sky->satellites();
  for (const gnss::SystemFacts& facts : gnss::kSystems) {
    const auto count = std::ranges::count(all, facts.system, &gnss::SatelliteId::system);
    const auto visible = std::ranges::count(
        signals, facts.system, [](const sim::SignalTruth& truth) { return truth.satellite.system; });
    if (count > 0) fmt::print("  {}: {} of {}\n", facts.name, visible, count);
  }
  if (!signals.empty()) fmt::print("  satellite  azimuth_deg  elevation_deg  doppler_hz  cn0_dbhz  on\n");
  for (const sim::SignalTruth& truth : signals) {
    fmt::print("  {:9}  {:11.1f}  {:13.1f}  {:10.0f}  {:8.1f}  {}\n", to_string(truth.satellite),
               truth.azimuth_deg, truth.elevation_deg, truth.doppler_hz, truth.cn0_dbhz,
               (*std::ranges::find(listener.signals, truth.satellite.system, &gnss::Signal::system))->name);
  }
}

void print_channels(const std::vector<sim::Channel>& channels) {
  if (!channels.empty()) fmt::print("\nChannels\n");
  for (const sim::Channel& channel : channels) {
    fmt::print("  {}: antenna {}, {} at {} MS/s, IF {} MHz, bandwidth {} MHz, noise {}{}\n", channel.name,
               channel.antenna.name, format_name(channel.format), channel.sample_rate_hz / 1e6,
               channel.if_hz(*channel.signals[0]) / 1e6, channel.bandwidth_hz / 1e6,
               channel.noise ? "on" : "off", channel.agc ? ", AGC" : "");
  }
}

void print_memory(const sim::Scenario& scenario) {
  const runtime::MemoryNeeds needs =
      runtime::memory_needs(scenario, {.threads = available_cores()}, scenario.channels);
  const uint64_t loaded_bytes = runtime::resident_bytes();
  fmt::print("\nMemory: about {}\n", byte_count_text(loaded_bytes + needs.total_bytes()));
  fmt::print("  {:>9}  the program and the scenario\n", byte_count_text(loaded_bytes));
  for (const runtime::MemoryPart& part : needs.parts)
    fmt::print("  {:>9}  {}\n", byte_count_text(part.bytes), part.name);
  if (const std::optional<std::string> shortage = needs.shortage()) warn(*shortage);
}

void check(const ScenarioArguments& arguments) {
  const sim::Scenario scenario = sim::load_scenario(arguments.file, arguments.settings);
  const sim::Stage& stage = scenario.stage;
  const std::vector<runtime::FileSize> files =
      runtime::expected_files(scenario, 0, stage.duration_ns, ros::bags::with_bag_files({}, scenario));
  fmt::print("Start {} GPS time ({} UTC), for {} s\n", to_string(stage.start),
             to_string(stage.sky->leap_table().utc_calendar(stage.start)),
             seconds_from_ns(stage.duration_ns));
  fmt::print("\n{}", scenario.trajectory_summary);
  print_visible_satellites(stage);
  print_channels(scenario.channels);
  print_memory(scenario);

  fmt::print("\nOutput: about {}\n", byte_count_text(total_bytes(files)));
  for (const runtime::FileSize& file : files)
    fmt::print("  {:>9}  {}\n", byte_count_text(file.bytes), file.name);
}

}  // namespace

void add_check_command(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("check", "Validate a scenario; show its sky, trajectory and output");
  add_scenario_options(command, runs_with(command, check));
}

}  // namespace navforge::cli
