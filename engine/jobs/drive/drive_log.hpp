#pragma once

#include "navforge/engine/core/base/csv_file.hpp"
#include "navforge/engine/runtime/folder/run_folder.hpp"
#include "navforge/nav/stack/stack.hpp"

namespace navforge::drive {

/// What happened on a drive, with the truth beside what the stack believed.
struct DriveLog {
  struct Step {
    int64_t t_ns = 0;
    Pose2 truth;
    double speed_mps = 0;
    double steering_rad = 0;
    std::optional<Pose2> estimate;
    std::optional<Command> command;
    stack::Activity activity = stack::Activity::kIdle;
    bool collides = false;  // before the next step
  };
  struct Plan {
    int64_t t_ns = 0;
    planning::Path path;
  };
  /// A goal, or the end of the route.
  struct Job {
    int64_t end_ns = 0;
    Pose2 goal;
    Pose2 truth;
    stack::TaskOutcome outcome;

    double error_m() const { return (truth.position_m() - goal.position_m()).norm(); }
    double error_deg() const { return std::abs(wrapped_rad(truth.yaw_rad - goal.yaw_rad)) / kRadPerDeg; }
  };

  /// Over the steps that have an estimate.
  std::optional<double> localization_rms_m() const;

  std::deque<Step> steps;
  std::vector<Plan> plans;
  std::vector<Job> jobs;
  std::string failure;  // the first, as a message
  bool collided = false;
  OccupancyGrid made_map;  // by a stack that was given none, or went beyond it
};

std::vector<CsvFile> describe_log_files();

/// The files that a drive adds to a run's folder. They read `log` and `scenario` when they are written.
std::vector<runtime::ExtraFile> drive_files(const sim::Scenario& scenario, const DriveLog& log);

}  // namespace navforge::drive
