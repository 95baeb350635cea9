#pragma once

#include <map>

#include "navforge/engine/ros/wire/node.hpp"
#include "navforge/nav/stack/timeline.hpp"

namespace navforge::ros::nodes {

/// One entry on `diagnostics`.
struct Status {
  int64_t stamp_ns = 0;
  std::string message;
  bool is_ok = true;
  std::map<std::string, std::string> values;
};

inline constexpr const char* kVehicleStatus = "vehicle";
inline constexpr const char* kLocalizationStatus = "localization";
inline constexpr const char* kPlanningStatus = "planning";
inline constexpr const char* kManualStatus = "manual";
inline constexpr const char* kEmergencyStopMessage = "emergency stop";
inline constexpr const char* kCommandAgeKey = "command_age_s";
inline constexpr const char* kCollisionsKey = "collisions";
inline constexpr const char* kLastCollisionKey = "last_collision";
inline constexpr const char* kGuardKey = "guard";
inline constexpr const char* kAloneKey = "alone";

void publish_status(Node& node, const char* name, const Status& status);
void subscribe_status(Node& node, const char* name, std::function<void(const Status&)> take);

/// Publishes a module's status when it changes, and once a second.
struct StatusReporter {
  Node& node;
  const char* name;
  std::string last_message;
  int64_t next_ns = 0;
  std::map<std::string, std::string> values;

  void report(const stack::Timeline& timeline, std::string_view message, bool is_ok = true);
};

/// How old the vehicle's commands are when they act. None while it has none.
std::optional<double> command_age_s(const Status& vehicle);

/// Since the vehicle was last reset or placed.
int collision_count(const Status& vehicle);

/// A line on standard error.
void note(bool quiet, std::string_view line);

}  // namespace navforge::ros::nodes
