#pragma once

#include <filesystem>
#include <optional>

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/core/plane/messages.hpp"

namespace navforge::sim {

/// A command that is repeated over a span of time.
struct ManualStep {
  int64_t from_ns = 0;
  int64_t to_ns = 0;
  double speed_mps = 0;
  double steering_rad = 0;
  bool is_guarded = true;
};

inline constexpr std::string_view kLocalizationAidNames[] = {"lidar", "camera", "gnss", "receiver"};

/// What the stack is told of the walls beforehand.
enum class Knowledge { kMap, kBuildings, kNothing };

/// What the navigation stack is to do, and what it is told. It drives the route first, and then to the goals.
struct MissionConfig {
  Pose2 start;                        // the truth
  std::optional<Pose2> initial_pose;  // what the stack is told of it
  std::vector<ManualStep> manual;     // in order
  std::vector<Eigen::Vector2d> route_map_m;
  int laps = 0;  // zero: the route is not a loop
  std::vector<Pose2> goals;
  bool skip_failed_goals = false;
  double max_speed_mps = 3;
  int64_t command_delay_ns = 0;
  double patience_s = 10;
  std::optional<std::filesystem::path> route_file, map_file, landmarks_file;
  std::optional<std::vector<size_t>> localize_with;  // indices of those names; none: whatever is there
  Knowledge knows = Knowledge::kMap;
  std::optional<double> corridor_m;
  // Latitude and longitude, and for a goal its heading. They join the others once the origin is known.
  std::vector<std::vector<double>> goals_deg, route_deg;

  bool has_job() const {
    return !goals.empty() || !route_map_m.empty() || route_file || !goals_deg.empty() || !route_deg.empty();
  }
};

/// The same with its files read.
struct Mission : MissionConfig {
  OccupancyGrid map;  // that the stack believes
  std::vector<Landmark> landmarks;
  bool uses_lidar = false;
  bool uses_camera = false;
  bool uses_gnss = false;
  bool uses_receiver = false;
};

}  // namespace navforge::sim
