#include "navforge/engine/api/state.hpp"
#include "navforge/engine/jobs/run/run_job.hpp"

namespace navforge::api {
namespace {

Scenario shared(std::string name, sim::Scenario scenario) {
  auto state = std::make_shared<ScenarioState>();
  state->name = std::move(name);
  state->scenario = std::move(scenario);
  return ScenarioState::share(std::move(state));
}

}  // namespace

std::string version() { return NAVFORGE_VERSION; }

Scenario Scenario::load(const std::filesystem::path& file, const std::vector<std::string>& settings) {
  return translated([&] { return shared(file, sim::load_scenario(file, settings)); });
}

Scenario Scenario::parse(std::string_view json, const std::vector<std::string>& settings) {
  return translated([&] { return shared("the scenario", sim::parse_scenario(json, settings)); });
}

std::string Scenario::json() const { return config::json_text(state_->scenario.document.json); }

double Scenario::duration_s() const { return seconds_from_ns(state_->scenario.stage.duration_ns); }

std::vector<Channel> Scenario::channels() const {
  std::vector<Channel> channels;
  for (const sim::Channel& channel : state_->scenario.channels) {
    channels.push_back({channel.name,
                        std::string(format_name(channel.format)),
                        channel.sample_rate_hz,
                        channel.lo_hz,
                        channel.bandwidth_hz,
                        {}});
    for (const gnss::Signal* signal : channel.signals) channels.back().signals.emplace_back(signal->name);
  }
  return channels;
}

std::vector<std::string> Scenario::sensors() const {
  const config::Words names = sim::names_of(state_->scenario.sensors);
  return {names.begin(), names.end()};
}

void Scenario::run(const std::filesystem::path& folder, bool force, const RunOptions& options,
                   const Poll& poll) const {
  if (folder.empty()) throw InputError("run needs a folder");
  if (options.device != "cpu")
    throw InputError("run writes files, so it takes no device; name the GPU as its backend");
  translated([&] {
    run::Outputs outputs = {.folder = folder, .force = force};
    if (state_->log) outputs.extra_files = drive::drive_files(state_->scenario, *state_->log);
    if (poll) outputs.progress = [&](double /*share*/) { poll(); };
    run::run_scenario(state_->scenario, engine_options(options, *state_), outputs);
  });
}

}  // namespace navforge::api
