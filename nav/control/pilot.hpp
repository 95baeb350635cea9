#pragma once

#include <string_view>

#include "navforge/nav/control/conflict.hpp"
#include "navforge/nav/control/seen_ground.hpp"
#include "navforge/nav/control/task.hpp"

namespace navforge::control {

/// The fastest from which it can stop for what comes into view `sight_m` ahead of the rear axle.
double sighted_speed_mps(const Vehicle& vehicle, double command_delay_s, double sight_m,
                         const PilotOptions& options = {});

/// From kArrived on, the task is over and the car is at rest.
enum class PilotStatus {
  kIdle,
  kDriving,
  kWaiting,  // for an obstacle
  kArrived,
  kStartInWall,
  kGoalInWall,
  kUnreachable,
  kBlocked,
};

inline bool is_over(PilotStatus status) { return status >= PilotStatus::kArrived; }
/// A phrase for a message, such as "the road is blocked".
std::string_view describe(PilotStatus status);

/// Plans, drives the plan, watches it with the lidar and plans again. It never reads a clock.
class Pilot {
 public:
  Pilot(const OccupancyGrid& map, const Vehicle& vehicle, const PilotOptions& options);
  Pilot(const Pilot&) = delete;

  /// The plan is made in a later step(), from the pose given there.
  void set_goal(const Pose2& map_T_goal) { start(Task(map_T_goal)); }
  /// Drives forwards along a line, and stops at its end. With `laps` above zero the line is a closed loop,
  /// joined where it is nearest. It is moved away from walls where the footprint needs it.
  void follow(std::span<const Eigen::Vector2d> points_map_m, int laps) {
    start(Task(points_map_m, laps,
               options_.corridor_m.value_or(std::max(
                   options_.least_corridor_m, options_.corridor_lengths * space_.vehicle().length_m()))));
  }
  /// Call while someone else drives, or the pose is lost. The task stays; the next step() plans it afresh.
  void interrupt();
  /// For when they may have been placed from a wrong pose.
  void forget_obstacles() {
    obstacles_.forget();
    seen_.forget();
  }
  /// The measured delay. The look-ahead range stays that of the delay in the options.
  void set_command_delay_s(double delay_s) { predictor_.set_delay_ns(ns_from_seconds(delay_s)); }

  /// `map_T_body` is at the scan's first beam. The odometry's velocities undo the motion during the scan.
  void add_scan(const Scan& scan, const Pose2& map_T_body, const Odometry& odometry);
  /// Call every kControlPeriodNs, and send every command. `map_T_body` is at the odometry's time, which
  /// may be before `t_ns`.
  Command step(int64_t t_ns, const Pose2& map_T_body, const Odometry& odometry);

  PilotStatus status() const { return status_; }
  const planning::Path& path() const { return tracker_.path(); }
  /// Goes up whenever path() changes.
  int plan_count() const { return plan_count_; }

 private:
  enum class State {
    kIdle,       // until it is given a task
    kPlanning,   // brakes, plans at rest, and goes to kFollowing, or with no path to kStopping
    kFollowing,  // goes to kPlanning if it strays or misses the goal, and to kStopping with an outcome
    kStopping,   // brakes, reports the outcome at rest, and goes to kIdle
  };

  void start(Task task);
  void replan();
  void stop(PilotStatus outcome);
  void advance_state(const Motion& motion, bool at_rest);
  void plan_from_rest(const Motion& motion);
  void swap_spaces();
  const planning::FreeSpace& known_space() const { return is_in_unknown_ ? *other_space_ : space_; }
  void find_conflict(const Motion& motion);
  void watch_path(const Motion& motion, bool at_rest);
  void arrive(const Motion& motion);
  bool approach_again(const Motion& motion);
  bool wants_detour() const;
  void give_up_or_look_again();
  bool has_strayed(const Motion& motion) const;
  void plan_detour(const Motion& motion);
  planning::Plan plan_round_hazards(std::span<const PathPoint> kept);
  void adopt(planning::Path path, const Motion& motion);

  PilotOptions options_;
  MotionLimits limits_;
  planning::FreeSpace space_;  // holds obstacles only while a plan is made
  const Geometry& geometry_ = space_.geometry();
  std::optional<planning::FreeSpace> other_space_;  // with a map's unknown cells free; the two swap
  bool is_in_unknown_ = false;
  Predictor predictor_;
  PathTracker tracker_;
  ObstacleTracker obstacles_;
  SeenGround seen_{geometry_, options_.obstacles};  // kept only if it may enter unknown space
  Task task_;
  Conflict conflict_;

  State state_ = State::kIdle;
  PilotStatus status_ = PilotStatus::kIdle;
  PilotStatus outcome_ = PilotStatus::kIdle;  // of kStopping
  bool has_path_ = false;                     // to steer along, even while it brakes
  bool has_new_scan_ = false;
  bool has_looked_again_ = false;
  std::optional<size_t> checked_leg_;  // the end of the last that was checked for unseen ground
  int plan_count_ = 0;
  int corrections_ = 0;
  int64_t t_ns_ = 0;
  int64_t period_ns_ = kControlPeriodNs;  // a link that loses packets skips some steps
  int64_t waited_ns_ = 0;                 // at an obstacle; it runs on through new plans
  int64_t blocked_ns_ = 0;                // how much of that counts against its patience
  int64_t clear_ns_ = 0;                  // when there was last nothing to go round
  int64_t next_detour_ns_ = 0;
  int64_t progress_ns_ = 0;  // when the car last made progress, and where
  Eigen::Vector2d progress_m_ = Eigen::Vector2d::Zero();
};

}  // namespace navforge::control
