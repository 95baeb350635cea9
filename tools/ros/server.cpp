#include <thread>

#include "navforge/engine/jobs/drive/stack_setup.hpp"
#include "navforge/engine/ros/wire/names.hpp"
#include "navforge/tools/ros/module.hpp"

namespace navforge::ros::nodes {
namespace {

ServerSetup server_setup(const sim::Scenario& scenario, const Link& link, const ServerOptions& options) {
  if (scenario.mission->uses_receiver)
    throw InputError(
        R"(no topic carries IF samples, so "receiver" in localize_with is only for `navforge drive`)");
  drive::SensorSuite suite(scenario.config);
  if (suite.imu)
    suite.imu->output = sim::ImuOutput::kRates;  // as an Imu message holds, whatever the sensor gives
  return {link, options, *scenario.mission, suite, drive::tracker_config(scenario, suite)};
}

}  // namespace

void run_server(const sim::Scenario& scenario, const Link& link, const ServerOptions& options,
                const std::atomic<bool>& stop) {
  const auto wanted = [&](const std::string& name) { return std::ranges::count(options.modules, name) > 0; };
  if (options.until_done && !wanted("mission")) throw InputError("--until-done needs the module mission");
  const ServerSetup setup = server_setup(scenario, link, options);
  const std::array makers = {make_odometry, make_mapping, make_localization, make_planning,
                             make_manual,   make_mission, make_console};
  std::vector<std::unique_ptr<Module>> modules;
  for (size_t i = 0; i < makers.size(); ++i) {
    if (wanted(kModuleNames[i])) modules.push_back(makers[i](setup));
  }
  link.names().warn_of_unused_rules();

  std::atomic<bool> ended = false;
  std::exception_ptr failure;
  std::vector<std::jthread> threads;
  threads.reserve(modules.size());
  for (const std::unique_ptr<Module>& module : modules) {
    threads.emplace_back([&] {
      std::exception_ptr own;
      try {
        while (!stop && !ended && module->spin()) {
        }
      } catch (...) {
        own = std::current_exception();
      }
      if (!ended.exchange(true)) failure = own;
    });
  }
  threads.clear();
  if (failure) std::rethrow_exception(failure);
  if (options.until_done && stop) throw JobError("stopped before the mission's end");
}

}  // namespace navforge::ros::nodes
