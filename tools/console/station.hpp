#pragma once

#include <memory>
#include <optional>
#include <string>

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/core/plane/vehicle.hpp"

namespace navforge::console {

/// What the operator sees. Places are in the map frame.
struct View {
  std::string name;  // the car's namespace
  Vehicle vehicle;
  double max_speed_mps = 0;
  std::shared_ptr<const OccupancyGrid> map;  // null without one; a new object whenever it changes
  std::optional<Pose2> map_T_body;           // none while it is not localised
  std::optional<Pose2> map_T_goal;
  std::vector<Eigen::Vector2d> scan_m;  // in the body frame, so that it can be shown with no pose
  std::vector<Eigen::Vector2d> path_m;
  std::optional<Eigen::Vector2i> image_px;  // the camera's width and height
  std::vector<Eigen::Vector2d> features_px;
  double speed_mps = 0;
  double steering_rad = 0;

  bool linked = false;                 // the vehicle was heard in the last half second
  std::optional<double> round_trip_s;  // from a measurement to the command that answers it
  bool stopped = false;                // the emergency stop is latched
  bool guard_slows = false;            // the collision guard holds manual driving back
  bool mapping = false;
  std::string activity;   // idle, manual, searching, driving or waiting
  std::string message;    // the last outcome of a goal, or of saving a map
  std::string collision;  // the last that the vehicle has reported
};

/// The server as its console uses it. Any thread may call, and no call waits. Numbers are finite.
class Station {
 public:
  virtual ~Station() = default;

  virtual View view() = 0;
  virtual void set_goal(const Pose2& map_T_goal) = 0;
  virtual void cancel_goal() = 0;
  virtual void set_initial_pose(const Pose2& map_T_body) = 0;
  /// Holds for 0.25 s, so it must be repeated.
  virtual void drive(double speed_mps, double steering_rad, bool is_guarded) = 0;
  virtual void set_emergency_stop(bool latched) = 0;
  virtual void start_mapping() = 0;
  /// Ends mapping. The outcome, or what is wrong with the name, appears in View::message.
  virtual void save_map(const std::string& name) = 0;
  /// Ends mapping, and goes back to the last map.
  virtual void abandon_mapping() = 0;
  /// One that was saved. The outcome appears in View::message.
  virtual void load_map(const std::string& name) = 0;
};

}  // namespace navforge::console
