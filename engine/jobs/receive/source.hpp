#pragma once

#include "navforge/engine/core/geodesy/earth.hpp"
#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/jobs/receive/options.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/engine/sim/channels/channel_config.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"
#include "navforge/kernels/core/backend.hpp"
#include "navforge/nav/receiver/input.hpp"

namespace navforge::reception {

/// Where the receiver's samples come from.
struct Source {
  /// Call it once the inputs are destroyed. It rethrows a simulation's failure. It owns the simulation, so it
  /// is declared before the inputs that read its rings.
  std::function<void()> wait = [] {};
  std::vector<receiver::Input> inputs;
  std::optional<GpsTime> start;
  std::optional<Geodetic> origin;  // of the map frame, which only the output's columns use
  int64_t from_ns = 0;
  std::optional<int64_t> to_ns;  // none for a pipe
  std::string truth_id;          // of a scenario
  std::string antenna;           // of the first input, where a scenario names it
  LeapTable leaps;
  std::shared_ptr<const sim::Scenario> scenario;  // with all its sensors, if it is simulated
};

/// Is called before each block is taken. It ends the input by returning false.
using AwaitBlock = std::function<bool(const kernels::Ring::Reader&)>;
/// A channel's samples, straight from its ring.
receiver::Input ring_input(runtime::Simulation& simulation, const sim::Channel& channel,
                           const AwaitBlock& await = {});

/// Starts to simulate the scenario's channels, and reads them straight from the rings.
Source simulated_source(sim::Scenario scenario, const Options& options, kernels::Backend backend);
/// The files, pipes or run's folder of `options.inputs`.
Source recorded_source(const Options& options);
/// The options give the samples' format, rate, LO and signals. The samples outlive the source.
Source memory_source(const std::string& name, std::span<const std::byte> samples, const Options& options);

/// Throws InputError for an unknown name.
std::vector<const gnss::Signal*> signals_named(std::span<const std::string> names);
/// The indices of `wanted` in `names`, or all indices if none is wanted.
std::vector<size_t> chosen_channels(std::span<const std::string> names, std::span<const std::string> wanted);
/// The same of a scenario's. They are the vehicle's or the base's, and by default the vehicle's.
std::vector<size_t> chosen_channels(std::span<const sim::Channel> channels,
                                    std::span<const std::string> wanted);
/// Copies as many bytes as fit, drops them from the front of `from`, and returns their count.
size_t take_bytes(std::span<const std::byte>& from, std::span<std::byte> to);

}  // namespace navforge::reception
