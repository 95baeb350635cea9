#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/jobs/receive/source.hpp"
#include "navforge/engine/runtime/folder/portable_scenario.hpp"
#include "navforge/engine/runtime/simulation.hpp"

namespace navforge::reception {
namespace {

struct BackgroundRun {
  BackgroundRun(sim::Scenario to_run, const runtime::RunOptions& options)
      : scenario(std::move(to_run)), simulation(scenario, options) {}

  sim::Scenario scenario;
  runtime::Simulation simulation;
};

receiver::ByteSource bytes_of(kernels::Ring& ring, const AwaitBlock& await) {
  return [await, reader = std::make_shared<kernels::Ring::Reader>(ring),
          rest = std::span<const std::byte>()](std::span<std::byte> out) mutable {
    size_t filled = take_bytes(rest, out);
    while (filled < out.size() && (!await || await(*reader))) {
      const std::optional<kernels::Ring::Block> block = reader->next();
      if (!block) break;
      rest = block->bytes;
      filled += take_bytes(rest, out.subspan(filled));
    }
    return filled;
  };
}

}  // namespace

receiver::Input ring_input(runtime::Simulation& simulation, const sim::Channel& channel,
                           const AwaitBlock& await) {
  return {.name = channel.name,
          .format = channel.format,
          .sample_rate_hz = channel.sample_rate_hz,
          .lo_hz = channel.lo_hz,
          .bandwidth_hz = channel.bandwidth_hz,
          .signals = channel.signals,
          .antenna_body_m = channel.antenna.mount.position_body_m,
          .read = bytes_of(simulation.channel(channel.name).ring, await)};
}

Source simulated_source(sim::Scenario scenario, const Options& options, kernels::Backend backend) {
  if (options.format || options.sample_rate_hz || options.lo_hz || options.bandwidth_hz || options.start ||
      options.invert_spectrum || !options.antennas_m.empty()) {
    throw InputError("the flags for raw files do not apply to a scenario; change its keys with --set");
  }
  const auto whole = std::make_shared<const sim::Scenario>(scenario);
  const std::vector<sim::Channel> all = std::exchange(scenario.channels, {});
  for (const size_t index : chosen_channels(all, options.channels)) scenario.channels.push_back(all[index]);
  scenario.sensors.clear();

  const auto run = std::make_shared<BackgroundRun>(
      std::move(scenario),
      runtime::RunOptions{.backend = backend, .threads = std::max(1, available_cores() - 1)});
  const sim::Stage& stage = run->scenario.stage;
  Source source = {.wait = [run] { run->simulation.wait(); },
                   .start = stage.start,
                   .origin = stage.origin.place,
                   .to_ns = stage.duration_ns,
                   .truth_id = runtime::truth_id(run->scenario),
                   .antenna = run->scenario.channels[0].antenna.name,
                   .leaps = stage.sky->leap_table(),
                   .scenario = whole};
  for (const sim::Channel& channel : run->scenario.channels)
    source.inputs.push_back(ring_input(run->simulation, channel));
  run->simulation.start();
  return source;
}

}  // namespace navforge::reception
