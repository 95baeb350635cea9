#include "navforge/engine/jobs/drive/drive_log.hpp"

#include "navforge/engine/core/base/csv_writer.hpp"
#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/engine/sim/car/arena.hpp"
#include "navforge/engine/sim/car/mission.hpp"

namespace navforge::drive {
namespace {

namespace fs = std::filesystem;

CsvWriter& put_pose(CsvWriter& csv, const Pose2& pose) {
  return csv.fixed(pose.x_m, 4).fixed(pose.y_m, 4).fixed(pose.yaw_rad / kRadPerDeg, 3);
}

CsvFile steps_csv() {
  return {
      "drive.csv",
      "`navforge drive` writes the car's state at 50 Hz. In all of a drive's files, a pose is in the map "
      "frame, with the yaw\ncounter-clockwise from the x axis.",
      {{"t_s", "The time of the step."},
       {"x_m,y_m,yaw_deg", "The true pose of the rear axle's middle."},
       {"speed_mps,steering_deg",
        "The true speed, negative in reverse, and the true steering angle, positive to the left."},
       {"estimate_x_m,estimate_y_m,estimate_yaw_deg",
        "The stack's estimate of the pose, or empty while it has none."},
       {"command_speed_mps,command_steering_deg", "The stack's command, or empty if it gave none."},
       {"state", "What the stack is doing: `idle`, `manual`, `searching`, `driving` or `waiting`."},
       {"clearance_m", "How far the footprint truly is from anything, up to 1 m. It is 0 in a collision."}}};
}

void write_steps(const fs::path& path, const DriveLog& log, const sim::Stage& stage) {
  CsvWriter csv(path, steps_csv().header());
  for (const DriveLog::Step& step : log.steps) {
    put_pose(csv.seconds(step.t_ns), step.truth)
        .fixed(step.speed_mps, 4)
        .fixed(step.steering_rad / kRadPerDeg, 3);
    step.estimate ? put_pose(csv, *step.estimate) : csv.text("").text("").text("");
    step.command ? csv.fixed(step.command->speed_mps, 4).fixed(step.command->steering_rad / kRadPerDeg, 3)
                 : csv.text("").text("");
    csv.text(stack::name_of(step.activity))
        .fixed(step.collides ? 0 : stage.arena->clearance_m(step.truth, stage.vehicle, step.t_ns, 1), 3)
        .end_row();
  }
  csv.close();
}

CsvFile plans_csv() {
  return {"plans.csv",
          "`navforge drive` writes a row for each point of each plan.",
          {{"plan,t_s", "The plan's number, from 1, and the time at which it was made."},
           {"x_m,y_m,yaw_deg", "The planned pose."},
           {"speed_mps", "The planned speed, negative in reverse."}}};
}

void write_plans(const fs::path& path, const DriveLog& log) {
  CsvWriter csv(path, plans_csv().header());
  int64_t number = 0;
  for (const DriveLog::Plan& plan : log.plans) {
    ++number;
    for (const planning::PathPoint& point : plan.path)
      put_pose(csv.integer(number).seconds(plan.t_ns), point.map_T_body).fixed(point.speed_mps, 3).end_row();
  }
  csv.close();
}

CsvFile goals_csv() {
  return {"goals.csv",
          "`navforge drive` writes a row for each goal, or for the route's end.",
          {{"goal,t_s", "The goal's number, from 1, and the time at which it ended."},
           {"x_m,y_m,yaw_deg", "The goal's pose."},
           {"outcome", "`reached`, which is the stack's own belief, or else why the goal was not reached."},
           {"error_m,error_deg", "How far the car's true position and yaw then were from the goal's."}}};
}

void write_jobs(const fs::path& path, const DriveLog& log) {
  CsvWriter csv(path, goals_csv().header());
  int64_t number = 0;
  for (const DriveLog::Job& job : log.jobs) {
    put_pose(csv.integer(++number).seconds(job.end_ns), job.goal).text(job.outcome.phrase);
    csv.fixed(job.error_m(), 4).fixed(job.error_deg(), 3).end_row();
  }
  csv.close();
}

CsvFile obstacles_csv() {
  return {"obstacles.csv",
          "`navforge drive` writes a row each second for an obstacle that moves, and one row for an obstacle "
          "that stands still.",
          {{"obstacle,t_s", "The obstacle's number, from 1, and the time."},
           {"x_m,y_m,yaw_deg", "The obstacle's true pose."},
           {"length_m,width_m,radius_m", "The sides of a box or the radius of a disc; the others are 0."}}};
}

void write_obstacles(const fs::path& path, const sim::Stage& stage) {
  CsvWriter csv(path, obstacles_csv().header());
  int64_t number = 0;
  for (const sim::Obstacle& obstacle : stage.arena->obstacles()) {
    ++number;
    for (int64_t t_ns = std::max<int64_t>(0, obstacle.from_ns);
         t_ns < stage.duration_ns && obstacle.is_there(t_ns); t_ns += ns_from_seconds(1)) {
      put_pose(csv.integer(number).seconds(t_ns), obstacle.pose_at(t_ns));
      csv.fixed(obstacle.size_m.x(), 3).fixed(obstacle.size_m.y(), 3).fixed(obstacle.radius_m, 3).end_row();
      if (obstacle.path_m.size() == 1) break;
    }
  }
  csv.close();
}

}  // namespace

std::optional<double> DriveLog::localization_rms_m() const {
  double sum_m2 = 0;
  double count = 0;
  for (const Step& step : steps) {
    if (!step.estimate) continue;
    sum_m2 += (step.estimate->position_m() - step.truth.position_m()).squaredNorm();
    ++count;
  }
  return count > 0 ? std::optional(std::sqrt(sum_m2 / count)) : std::nullopt;
}

std::vector<CsvFile> describe_log_files() { return {steps_csv(), plans_csv(), goals_csv(), obstacles_csv()}; }

std::vector<runtime::ExtraFile> drive_files(const sim::Scenario& scenario, const DriveLog& log) {
  std::vector<runtime::ExtraFile> files = {
      {"drive.csv",
       [&](const fs::path& path, runtime::Simulation&) { write_steps(path, log, scenario.stage); }},
      {"plans.csv", [&](const fs::path& path, runtime::Simulation&) { write_plans(path, log); }},
      {"goals.csv", [&](const fs::path& path, runtime::Simulation&) { write_jobs(path, log); }},
      {"obstacles.csv",
       [&](const fs::path& path, runtime::Simulation&) { write_obstacles(path, scenario.stage); }}};
  if (!scenario.mission->map.cells.empty() || scenario.mission->knows == sim::Knowledge::kNothing) {
    files.push_back({"map.yaml", [&](const fs::path& path, runtime::Simulation&) {
                       const OccupancyGrid& map =
                           log.made_map.cells.empty() ? scenario.mission->map : log.made_map;
                       if (!map.cells.empty()) io::write_ros_map(path, map);
                     }});
    files.push_back({"map.pgm", nullptr});
  }
  return files;
}

}  // namespace navforge::drive
