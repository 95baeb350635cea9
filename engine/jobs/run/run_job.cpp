#include "navforge/engine/jobs/run/run_job.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/ros/bag/bag.hpp"

namespace navforge::run {
namespace {

std::vector<runtime::ExtraFile> extra_files(const sim::Scenario& scenario, const Outputs& outputs) {
  return ros::bags::with_bag_files(outputs.extra_files, scenario, outputs.folder);
}

struct PipedFile {
  const sim::Sensor* sensor;
  const sim::SensorFile* file;
};

std::map<std::string_view, PipedFile> files_that_can_be_piped(const sim::Scenario& scenario) {
  std::map<std::string_view, PipedFile> files;
  for (const sim::Sensor& sensor : scenario.sensors) {
    for (const sim::SensorFile& file : sensor.files) {
      if (file.can_be_piped) files[file.name] = {&sensor, &file};
    }
  }
  return files;
}

// With a pipe, only its channel is made.
std::vector<sim::Channel> channels_to_make(const sim::Scenario& scenario, const Outputs& outputs) {
  if (!outputs.stdout_channel) return scenario.channels;
  const auto files = files_that_can_be_piped(scenario);
  const auto piped = std::ranges::find(scenario.channels, *outputs.stdout_channel, &sim::Channel::name);
  if (piped == scenario.channels.end() && !files.contains(*outputs.stdout_channel)) {
    config::Words names = sim::names_of(scenario.channels);
    for (const auto& [name, file] : files) names.push_back(name);
    throw InputError("--stdout {} must name one of the scenario's channels{}: {}{}",
                     excerpt(*outputs.stdout_channel), files.empty() ? "" : " or streams",
                     fmt::join(names, " "), names.empty() ? "it has none" : "");
  }
  if (isatty(STDOUT_FILENO) != 0 && !outputs.stdout_channel->ends_with(".nmea"))
    throw InputError("--stdout writes binary data; send it to a pipe or a file");
  return piped == scenario.channels.end() ? std::vector<sim::Channel>() : std::vector{*piped};
}

void attach_pipe(runtime::Simulation& simulation, const std::string& name) {
  const auto files = files_that_can_be_piped(simulation.scenario());
  const auto piped = files.find(name);
  if (piped == files.end())
    return simulation.attach(simulation.channel(name),
                             runtime::make_sample_sink(OutputFile::standard_output()));
  const runtime::RunOptions& options = simulation.options();
  simulation.attach(simulation.sensor(*piped->second.sensor),
                    piped->second.file->make_sink({{}, options.from_ns, *options.to_ns}));
}

void attach_pipe_and_publisher(runtime::Simulation& simulation, const Outputs& outputs) {
  if (outputs.stdout_channel) attach_pipe(simulation, *outputs.stdout_channel);
  if (outputs.attach_publisher) outputs.attach_publisher(simulation);
}

void check_latency(const std::vector<sim::Channel>& channels) {
  constexpr double kLeastSampleRateHz = 2e6;  // a segment then lasts 33 ms
  for (const sim::Channel& channel : channels) {
    if (channel.sample_rate_hz >= kLeastSampleRateHz) continue;
    throw InputError(
        "channel {} needs a sample_rate_hz of at least {:.0f} with --poses, to keep the latency low",
        channel.name, kLeastSampleRateHz);
  }
}

runtime::Simulation::Progress warning_of_lateness(const live::LiveScenario& live) {
  return [&live, has_warned = false](double share) mutable {
    constexpr double kStartUpS = 3;
    const double made_s = share * seconds_from_ns(live.scenario().stage.duration_ns);
    if (has_warned || made_s < kStartUpS || seconds_from_ns(live.now_ns()) - made_s < 0.5) return;
    has_warned = true;
    warn(fmt::format("at {:.3f} s the samples are over 0.5 s late; this machine or their reader is too slow",
                     made_s));
  };
}

}  // namespace

std::unique_ptr<runtime::OutputFolder> claim_folder(const sim::Scenario& scenario, const Outputs& outputs) {
  if (outputs.folder.empty()) return nullptr;
  return runtime::claim_run_folder(scenario, outputs.folder, outputs.force, extra_files(scenario, outputs));
}

Result run_scenario(const sim::Scenario& scenario, runtime::RunOptions options, const Outputs& outputs,
                    std::unique_ptr<runtime::OutputFolder> claimed) {
  const std::vector<sim::Channel> channels = channels_to_make(scenario, outputs);
  options.all_streams = !outputs.stdout_channel;
  runtime::Simulation simulation(scenario, options);
  if (!claimed) claimed = claim_folder(scenario, outputs);
  attach_pipe_and_publisher(simulation, outputs);

  Result result = {.duration_ns = *simulation.options().to_ns - options.from_ns};
  for (const sim::Channel& channel : channels)
    result.sample_count += simulation.channel(channel.name).layout.record_count();
  result.backend = simulation.options().backend;
  if (claimed) {
    result.files =
        runtime::run_into_folder(simulation, *claimed, outputs.progress, extra_files(scenario, outputs));
  } else {
    simulation.run(outputs.progress);
  }
  return result;
}

Result run_on_poses(config::Document document, const live::PoseInput& poses, runtime::RunOptions options,
                    const Outputs& outputs) {
  live::LiveScenario live(std::move(document), poses);
  const sim::Scenario& scenario = live.scenario();
  const std::vector<sim::Channel> channels = channels_to_make(scenario, outputs);
  check_latency(channels);
  const std::unique_ptr<runtime::OutputFolder> output = claim_folder(scenario, outputs);
  live.start();

  options.pace = runtime::Pace::kBatch;  // the poses set the pace
  options.horizon = &live.horizon();
  options.all_streams = !outputs.stdout_channel;
  auto held = live.horizon().hold();  // sources and files may look at the first pose
  runtime::Simulation simulation(scenario, options);
  attach_pipe_and_publisher(simulation, outputs);
  Result result;
  if (output) {
    const std::vector<runtime::ExtraFile> extras = extra_files(scenario, outputs);
    result.files =
        runtime::expected_files(scenario, 0, live.has_duration() ? scenario.stage.duration_ns : 0, extras);
    output->make_room(total_bytes(result.files));
    runtime::attach_files(simulation, *output, extras);
  }
  held.unlock();
  simulation.run(channels.empty() ? runtime::Simulation::Progress() : warning_of_lateness(live));

  live.finish();
  result.duration_ns = scenario.stage.duration_ns;
  if (!output) return result;
  runtime::write_channel_metadata(scenario, output->drafts(), 0, result.duration_ns);
  options.to_ns = result.duration_ns;
  options.backend = simulation.options().backend;
  result.files = runtime::Manifest(scenario, options, *output, poses.source).commit(result.files);
  return result;
}

}  // namespace navforge::run
