#pragma once

#include "navforge/nav/control/collision_guard.hpp"
#include "navforge/nav/control/pilot.hpp"
#include "navforge/nav/stack/pose_tracker.hpp"

namespace navforge::stack {

enum class Activity { kIdle, kManual, kSearching, kDriving, kWaiting };

/// A lower-case word.
std::string_view name_of(Activity activity);

/// How a task ended. The car is at rest by then.
struct TaskOutcome {
  bool reached = false;
  std::string_view phrase;
};

/// Every setting of the car's stack.
struct StackOptions {
  PoseTrackerConfig tracker;
  control::PilotOptions pilot;
  int64_t manual_hold_ns = 300'000'000;  // for which autonomy holds back after a manual command
  double resting_mps = 0.05;             // below which a task may fail
  // With fixes but no heading, it drives straight ahead to find one.
  double aligning_mps = 3;
  double longest_alignment_s = 20;
};

/// The server's half: measurements and tasks in, commands out. It never reads a clock, so the same calls give
/// the same commands.
class Stack {
 public:
  Stack(const OccupancyGrid& map, const Vehicle& vehicle, const StackOptions& options)
      : options_(options),
        tracker_(map, vehicle, options.tracker),
        pilot_(map, vehicle, options.pilot),
        guard_(vehicle, options.pilot) {}

  /// Anything that PoseTracker takes.
  template <class Measurement>
  void add(const Measurement& measurement) {
    tracker_.add(measurement);
  }
  void add(const Scan& scan) { add(scan, scan); }
  /// From a lidar with rings: its level scan, and the nearest at any height that the car could hit.
  void add(const Scan& level, const Scan& nearest);

  /// As PoseTracker::place.
  void place(const std::optional<Pose2>& map_T_odom) { tracker_.place(map_T_odom); }
  /// The car then stands until the first scan comes.
  void expect_scans() { sight_.expect_scans(); }
  void set_command_delay_s(double delay_s) { pilot_.set_command_delay_s(delay_s); }
  /// For when the vehicle has gone unheard. The task stays, and is planned afresh.
  void interrupt() { pilot_.interrupt(); }
  void cancel() {
    has_task_ = false;
    activity_ = Activity::kIdle;
    pilot_.interrupt();
  }

  // Each replaces the task at hand.
  void set_goal(const Pose2& map_T_goal);
  void follow(std::span<const Eigen::Vector2d> points_map_m, int laps);

  /// The next step() passes this on. Autonomy holds back until manual commands have stopped.
  void drive_by_hand(const Command& command, bool is_guarded = true) {
    manual_ = is_guarded ? guard_.limited(command, tracker_.odometry()) : command;
  }

  /// Call every control::kControlPeriodNs. With nothing to say it gives no command, and the vehicle brakes.
  std::optional<Command> step(int64_t t_ns);

  Activity activity() const { return activity_; }
  bool has_task() const { return has_task_; }
  /// Of the last task, once it is over.
  const TaskOutcome& outcome() const { return outcome_; }
  const PoseTracker& tracker() const { return tracker_; }
  PoseTracker& tracker() { return tracker_; }
  const control::Pilot& pilot() const { return pilot_; }

 private:
  void enter(Activity activity, int64_t t_ns);
  Command stand(int64_t t_ns, std::string_view reason);

  StackOptions options_;
  PoseTracker tracker_;
  control::Pilot pilot_;
  control::CollisionGuard guard_;
  std::optional<Command> manual_;
  int64_t manual_until_ns_ = 0;
  control::LidarWatch sight_;
  Activity activity_ = Activity::kIdle;
  int64_t since_ns_ = 0;
  bool has_task_ = false;
  bool had_pose_ = false;
  TaskOutcome outcome_;
};

}  // namespace navforge::stack
