#pragma once

#include <atomic>
#include <filesystem>

#include "navforge/engine/jobs/drive/drive_log.hpp"
#include "navforge/engine/ros/wire/link.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"

// Each runs until `stop` is set, and throws if it fails.
namespace navforge::ros::nodes {

struct VehicleOptions {
  double max_age_s = 0.5;
  bool alone = false;        // with no server: it reckons its own odometry, and takes every kind of command
  bool lockstep = false;     // each command moves time on by a step
  bool paused = false;       // at the start
  double speed = 1;          // of its clock, against real time
  bool keeps_steps = false;  // in the log
  bool quiet = false;
};

/// Makes the scenario anew, with the car at that pose or else at its own start.
using ScenarioLoader = std::function<sim::Scenario(const std::optional<Pose2>& start)>;

/// What the car did after it was last reset or placed. The scenario is then ready for a Simulation.
struct VehicleRun {
  sim::Scenario scenario;
  drive::DriveLog log;
};

/// Also ends with the scenario's duration.
std::shared_ptr<VehicleRun> run_vehicle(sim::Scenario scenario, const ScenarioLoader& reload,
                                        const Link& link, const VehicleOptions& options,
                                        const std::atomic<bool>& stop);

inline const std::vector<std::string> kModuleNames = {"odometry", "mapping", "localization", "planning",
                                                      "manual",   "mission", "console"};

struct ServerOptions {
  std::vector<std::string> modules = kModuleNames;
  int console_port = 8080;
  std::filesystem::path maps_folder = "maps";
  bool until_done = false;  // end with the mission
  bool quiet = false;
};

void run_server(const sim::Scenario& scenario, const Link& link, const ServerOptions& options,
                const std::atomic<bool>& stop);

}  // namespace navforge::ros::nodes
