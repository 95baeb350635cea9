#include "commands.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "signals.hpp"

#ifdef NAVFORGE_HAS_ROS
#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/jobs/run/run_job.hpp"
#include "navforge/engine/ros/wire/keys.hpp"
#include "navforge/engine/ros/wire/names.hpp"
#include "navforge/engine/ros/wire/node.hpp"
#include "navforge/engine/ros/wire/sensor_feed.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"
#include "navforge/tools/ros/programs.hpp"
#include "progress.hpp"
#endif

namespace navforge::cli {
#ifdef NAVFORGE_HAS_ROS
namespace {

CLI::App& add_link_options(CLI::App& command, ros::LinkOptions& link) {
  CLI::App& group = *command.add_option_group("ROS 2");
  group.add_option("--domain", link.domain, "The DDS domain (default: ROS_DOMAIN_ID, or else 0)")
      ->envname("ROS_DOMAIN_ID")
      ->check(CLI::Range(0, 230));
  group.add_option("--namespace", link.name_space,
                   "Put this before every topic, tf and clock too, so that cars can share a network");
  add_value(group, "--remap", link.topic_rules, "FROM:=TO",
            "Give a topic or a service another name, which is within the namespace unless it starts with /; "
            "may be repeated");
  add_value(group, "--frame", link.frame_rules, "FROM:=TO", "Give a frame another name; may be repeated");
  group
      .add_option(
          "--ros-distro", link.distro,
          "The version of ROS 2 that is to see the nodes by name (default: ROS_DISTRO, or else jazzy)")
      ->envname("ROS_DISTRO");
  add_value(group, "--peer", link.peers, "HOST",
            "The name or IPv4 address of another host to talk to; may be repeated");
  group.add_option("--address", link.address, "This host's own address, from which to talk to other hosts");
  auto* keys = group.add_option("--keys", link.keys, "This side's folder from `navforge keys`")
                   ->check(CLI::ExistingDirectory);
  group
      .add_flag("--open-network", link.open_network,
                "Talk to other hosts with no keys: anyone there can drive the car")
      ->excludes(keys);
  return group;
}

struct NodeArguments {
  ScenarioArguments scenario;
  ros::LinkOptions link;
  ros::nodes::ServerOptions server;
  ros::nodes::VehicleOptions vehicle;
  std::string folder;
  bool force = false;
};

// A scenario in which goals may come at any time, and whose default duration is a day.
sim::Scenario load_open_ended_scenario(const ScenarioArguments& arguments) {
  config::Document document = sim::load_document(arguments.file, arguments.settings_with_map());
  const config::Keys root(document);
  root.fill("duration_s", kSecondsPerDay);
  root.object("mission").fill("goals", config::Json::array());
  sim::Scenario scenario = sim::build_scenario(std::move(document));
  // Each wheel reading brings one command.
  (config::Location(scenario.document) / "odometer")
      .settle("rate_hz", scenario.config.sensor<sim::OdometerConfig>()->rate_hz, {}, {20, 1000});
  return scenario;
}

void serve(const NodeArguments& arguments) {
  const sim::Scenario scenario = load_open_ended_scenario(arguments.scenario);
  const std::atomic<bool>& stop = stop_on_first_signal();  // a clean end tells the other side at once
  ros::nodes::run_server(scenario, ros::Link(arguments.link), arguments.server, stop);
}

void be_vehicle(const NodeArguments& arguments) {
  const double max_age_s = arguments.vehicle.max_age_s;
  if (!(max_age_s >= 0.05 && max_age_s <= 2))
    throw InputError("--max-age is {}; it must be from 0.05 to 2 s", max_age_s);
  if (const double speed = arguments.vehicle.speed; !(speed >= 0.1 && speed <= 1000))
    throw InputError("--speed is {}; it must be from 0.1 to 1000", speed);
  const auto load = [&](const std::optional<Pose2>& start) {
    ScenarioArguments placed = arguments.scenario;
    if (start)
      placed.settings.push_back(
          fmt::format("/mission/start=[{}, {}, {}]", start->x_m, start->y_m, start->yaw_rad / kRadPerDeg));
    return load_open_ended_scenario(placed);
  };
  const auto outputs_of = [&](const ros::nodes::VehicleRun& driven) {
    return run::Outputs{arguments.folder, arguments.force, drive::drive_files(driven.scenario, driven.log)};
  };
  ros::nodes::VehicleOptions options = arguments.vehicle;
  options.keeps_steps = !arguments.folder.empty();
  ros::nodes::VehicleRun first = {load(std::nullopt)};
  // A folder that cannot be written should not cost a drive.
  std::unique_ptr<runtime::OutputFolder> output = run::claim_folder(first.scenario, outputs_of(first));
  const std::atomic<bool>& stop = stop_on_first_signal();
  const auto last =
      ros::nodes::run_vehicle(std::move(first.scenario), load, ros::Link(arguments.link), options, stop);

  if (output) {
    run::Outputs outputs = outputs_of(*last);
    outputs.progress = progress_line(options.quiet);
    const runtime::RunOptions batch = {.backend = runtime::choose_backend("auto"),
                                       .threads = available_cores()};
    const auto files = run::run_scenario(last->scenario, batch, outputs, std::move(output)).files;
    outputs.progress = nullptr;
    if (!options.quiet) print_files(arguments.folder, files);
  }
  if (!last->log.failure.empty()) throw JobError("{}", last->log.failure);
}

void add_server(CLI::App& command) {
  auto& arguments = runs_with(command, serve);
  add_scenario_options(command, arguments.scenario);
  add_link_options(command, arguments.link);
  ros::nodes::ServerOptions& options = arguments.server;
  command
      .add_option("--modules", options.modules,
                  "Run only these modules, with commas between them (default: all)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(ros::nodes::kModuleNames));
  add_value(command, "--map", arguments.scenario.map, "MAP.yaml",
            "The map to navigate on, in place of the mission's");
  add_value(command, "--maps", options.maps_folder, "DIR",
            "The folder in which new maps are saved, each whole or not at all (default: maps)");
  command.add_option("--port", options.console_port, "The console's port on 127.0.0.1; 0 picks a free one")
      ->check(CLI::Range(0, 65535))
      ->capture_default_str();
  command.add_flag("--until-done", options.until_done, "End with the mission; the status is 1 if it fails");
  command.add_flag("-q,--quiet", options.quiet, "Print only warnings and the console's address");
}

void add_vehicle(CLI::App& command) {
  auto& arguments = runs_with(command, be_vehicle);
  add_scenario_options(command, arguments.scenario);
  add_link_options(command, arguments.link);
  add_value(command, "--max-age", arguments.vehicle.max_age_s, "SECONDS",
            "Refuse commands that answer a measurement older than this, from 0.05 to 2")
      ->capture_default_str();
  ros::nodes::VehicleOptions& options = arguments.vehicle;
  command.add_flag(
      "--alone", options.alone,
      "Work with no server: publish odom, tf and robot_description, and obey cmd_vel and ackermann_cmd");
  CLI::Option* lockstep = command.add_flag("--lockstep", options.lockstep,
                                           "Move time on by 20 ms for each command, and not otherwise");
  add_value(command, "--speed", options.speed, "FACTOR",
            "Run this many times as fast as real time, from 0.1 to 1000")
      ->capture_default_str()
      ->excludes(lockstep);
  command.add_flag("--paused", options.paused,
                   "Start paused, until the service vehicle/pause says otherwise");
  CLI::Option* folder =
      add_value(command, "-o,--output", arguments.folder, "DIR",
                "At the end, write the drive since the last reset to this folder, as navforge drive does");
  command.add_flag("--force", arguments.force, "Replace an earlier run in the folder")->needs(folder);
  command.add_flag("-q,--quiet", options.quiet, "Print only warnings");
}

void add_keys(CLI::App& command) {
  const auto folder = std::make_shared<std::filesystem::path>();
  command
      .add_option("DIR", *folder, "A new folder, which gets the keys of the server, the vehicle and the user")
      ->required();
  command.callback([folder] {
    ros::make_keys(*folder);
    fmt::print(stderr, "Copy {} to the car and keep {}; give each to --keys. {} is for your own ROS nodes.\n",
               (*folder / "vehicle").string(), (*folder / "server").string(), (*folder / "user").string());
  });
}

void add_publishing(CLI::App& run, RunArguments& arguments) {
  const auto options = std::make_shared<ros::LinkOptions>();
  CLI::Option* publish = run.add_flag_callback(
      "--publish",
      [options, &arguments] {
        arguments.realtime = true;
        arguments.make_publisher = [options] {
          const auto link = std::make_shared<ros::Link>(*options);
          return
              [link, node = std::make_shared<ros::Node>(*link, "sensors")](runtime::Simulation& simulation) {
                ros::attach_feed(simulation, node);
                link->names().warn_of_unused_rules();
              };
        };
      },
      "Also publish the sensors as ROS 2 topics, in real time");
  for (CLI::Option* option : add_link_options(run, *options).get_options()) {
    // ROS_DOMAIN_ID may be set for other programs.
    if (option->get_envname().empty() && option->get_name() != "--help") option->needs(publish);
  }
}

}  // namespace
#endif

void add_ros_commands(CLI::App& app, [[maybe_unused]] RunArguments& run_arguments) {
  CLI::App* server =
      app.add_subcommand("server", "Map, localise and plan for a car over ROS 2, with a web console");
  CLI::App* vehicle = app.add_subcommand("vehicle", "Be the simulated car, over ROS 2");
  CLI::App* keys = app.add_subcommand("keys", "Make the keys for a link between two hosts");
#ifdef NAVFORGE_HAS_ROS
  add_server(*server);
  add_vehicle(*vehicle);
  add_keys(*keys);
  add_publishing(*app.get_subcommand("run"), run_arguments);
#else
  const auto refuse = [] { throw InputError("this build has no ROS 2; it takes -DNAVFORGE_ROS=ON"); };
  for (CLI::App* command : {server, vehicle, keys}) command->allow_extras()->callback(refuse);
  app.get_subcommand("run")->add_flag_callback("--publish", refuse, "Not in this build");
#endif
}

}  // namespace navforge::cli
