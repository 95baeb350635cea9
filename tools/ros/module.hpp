#pragma once

#include <memory>

#include "navforge/engine/jobs/drive/stack_setup.hpp"
#include "navforge/engine/ros/wire/measurements.hpp"
#include "navforge/engine/sim/car/mission.hpp"
#include "navforge/nav/stack/pose_tracker.hpp"
#include "navforge/tools/ros/programs.hpp"
#include "navforge/tools/ros/status.hpp"

namespace navforge::ros::nodes {

/// What the server knows of the car before it hears it.
struct ServerSetup {
  const Link& link;
  const ServerOptions& options;
  const sim::Mission& mission;
  drive::SensorSuite suite;
  stack::PoseTrackerConfig tracker;

  /// With no lidar in the scenario, one that speaks up is taken to be at the body's origin.
  Pose2 body_T_lidar() const { return suite.lidar ? suite.lidar->layout.body_T_lidar : Pose2(); }
  /// On which obstacles show.
  const Topic<msg::LaserScan>& obstacle_topic() const {
    return suite.lidar && suite.lidar->rings ? topics::kObstacleScan : topics::kScan;
  }
};

/// A part of the server, with a thread of its own. It shares nothing with the others but topics.
class Module {
 public:
  Module(const ServerSetup& setup, const char* name) : setup_(setup), node_(setup.link, name) {}
  virtual ~Module() = default;

  /// Returns within a moment. False ends the server.
  virtual bool spin() {
    node_.spin(Steady::now() + kIdleWait);
    return true;
  }

 protected:
  static constexpr std::chrono::milliseconds kIdleWait{100};
  void tell(std::string_view line) const { note(setup_.options.quiet, line); }

  const ServerSetup& setup_;
  Node node_;
};

std::unique_ptr<Module> make_odometry(const ServerSetup& setup);
std::unique_ptr<Module> make_mapping(const ServerSetup& setup);
std::unique_ptr<Module> make_localization(const ServerSetup& setup);
std::unique_ptr<Module> make_planning(const ServerSetup& setup);
std::unique_ptr<Module> make_manual(const ServerSetup& setup);
std::unique_ptr<Module> make_mission(const ServerSetup& setup);
std::unique_ptr<Module> make_console(const ServerSetup& setup);

}  // namespace navforge::ros::nodes
