#include "navforge/engine/core/plane/pose2.hpp"
#include "navforge/engine/jobs/score/assessment.hpp"
#include "navforge/engine/jobs/score/csv_stream.hpp"

namespace navforge::score {
namespace {

using evaluation::Point;

/// plans.csv, a plan at a time. It counts the plans, and keeps an even choice of them for drawing.
class PlanReader {
 public:
  PlanReader(const Run& run, Drive& drive)
      : csv_(run.folder / "plans.csv"), has_row_(csv_.next_row()), drive_(drive) {}

  /// Reads all the plans that were made by this time, and leaves the last of them in `latest`.
  void read_until(double t_s, std::optional<evaluation::Plan>& latest) {
    while (has_row_ && csv_.t_s() <= t_s) {
      latest.emplace();
      for (const double number = csv_.number(columns_[0]); has_row_ && csv_.number(columns_[0]) == number;) {
        latest->add(csv_.vector3(columns_).tail<2>());
        has_row_ = csv_.next_row();
      }
      if (drive_.plan_count % stride_ == 0) keep(*latest);
      ++drive_.plan_count;
    }
  }

 private:
  // Whenever too many are kept, every other one is dropped.
  void keep(const evaluation::Plan& plan) {
    constexpr size_t kMostKept = 256;
    constexpr size_t kPlanSlices = 400;
    Envelope thinned(0, static_cast<double>(plan.points_m().size()), kPlanSlices);
    for (int index = 0; const Eigen::Vector2d& point_m : plan.points_m())
      thinned.add(index++, {point_m.x(), point_m.y()});
    evaluation::Line& kept = drive_.plans;
    kept.push_back(thinned.line().front());
    if (kept.size() <= kMostKept) return;
    for (size_t i = 1; i <= kMostKept / 2; ++i) kept[i] = std::move(kept[2 * i]);
    kept.resize(kMostKept / 2 + 1);
    stride_ *= 2;
  }

  CsvStream csv_;
  CsvStream::Columns3 columns_ = csv_.columns("plan", "x_m", "y_m");
  bool has_row_;
  Drive& drive_;
  int64_t stride_ = 1;
};

void read_motion(const Run& run, Interval scored, Drive& drive) {
  constexpr size_t kMostStates = 64;
  CsvStream csv(run.folder / "drive.csv");
  const auto truth = csv.columns("x_m", "y_m", "yaw_deg");
  const auto estimate = csv.columns("estimate_x_m", "estimate_y_m", "estimate_yaw_deg");
  const auto [speed, steering, state] = csv.columns("speed_mps", "steering_deg", "state");
  const size_t command_speed = csv.column("command_speed_mps");
  const size_t command_steering = csv.column("command_steering_deg");
  const std::optional<size_t> clearance = csv.find("clearance_m");
  if (clearance) drive.clearance_m.emplace(run.from_s, run.to_s);
  bool touches = false;
  std::optional<PlanReader> plans;
  if (run.holds("plans.csv")) plans.emplace(run, drive);
  std::optional<evaluation::Plan> plan;
  while (csv.next_row()) {
    const double t_s = csv.t_s();
    const evaluation::DriveStep step = {t_s, csv.vector3(truth), csv.vector3_if_any(estimate),
                                        csv.number(speed), std::string(csv.text(state))};
    if (plans) plans->read_until(t_s, plan);
    drive.errors.add(step, plan,
                     ns_from_seconds(t_s) >= scored.from_ns && ns_from_seconds(t_s) < scored.to_ns);
    if (drive.errors.seconds_in_state.size() > kMostStates)
      throw csv.error(fmt::format("there are over {} states", kMostStates));
    if (clearance) {
      const double gap_m = csv.number(*clearance);
      drive.clearance_m->add(t_s, gap_m);
      drive.least_clearance_m = std::min(gap_m, drive.least_clearance_m.value_or(gap_m));
      drive.collisions += gap_m == 0 && !touches ? 1 : 0;
      touches = gap_m == 0;
    }
    drive.driven.add(t_s, {step.true_pose.x(), step.true_pose.y()});
    drive.estimated.add(t_s, {step.estimated_pose.x(), step.estimated_pose.y()});
    drive.speed_mps.add(t_s, step.speed_mps);
    drive.steering_deg.add(t_s, csv.number(steering));
    drive.command_speed_mps.add(t_s, csv.number_if_any(command_speed));
    drive.command_steering_deg.add(t_s, csv.number_if_any(command_steering));
  }
  if (plans) plans->read_until(HUGE_VAL, plan);
}

void read_goals(const Run& run, Drive& drive) {
  CsvStream csv(run.folder / "goals.csv", CsvStream::Order::kAny);
  const auto [x, y, yaw] = csv.columns("x_m", "y_m", "yaw_deg");
  const auto [number, outcome, error_m] = csv.columns("goal", "outcome", "error_m");
  const size_t error_deg = csv.column("error_deg");
  while (csv.next_row()) {
    drive.goals.push_back({csv.number(number),
                           csv.t_s(),
                           {csv.number(x), csv.number(y)},
                           csv.number(yaw),
                           std::string(csv.text(outcome)),
                           csv.number_if_any(error_m),
                           csv.number_if_any(error_deg)});
  }
}

// A disc if it has a radius, or else a box.
std::vector<Point> outline_of(const Pose2& pose, const Eigen::Vector3d& length_width_radius_m) {
  const Eigen::Vector3d size_m = length_width_radius_m.array().isNaN().select(0, length_width_radius_m);
  const bool disc = size_m.z() > 0;
  const Eigen::Vector2d reach_m = disc ? Eigen::Vector2d(size_m.z(), size_m.z())
                                       : Eigen::Vector2d(size_m.head<2>() / std::numbers::sqrt2);
  std::vector<Point> outline;
  for (int deg = 45; deg <= 405; deg += disc ? 15 : 90) {
    const Eigen::Vector2d point_m = pose * reach_m.cwiseProduct(Pose2{.yaw_rad = deg * kRadPerDeg}.forward());
    outline.push_back({point_m.x(), point_m.y()});
  }
  return outline;
}

void read_obstacles(const Run& run, Drive& drive) {
  constexpr size_t kMostObstacles = 1024;
  constexpr size_t kTrailSlices = 100;
  CsvStream csv(run.folder / "obstacles.csv", CsvStream::Order::kAny);
  const size_t number = csv.column("obstacle");
  const auto place = csv.columns("x_m", "y_m", "yaw_deg");
  const auto size = csv.columns("length_m", "width_m", "radius_m");
  while (csv.next_row()) {
    const Eigen::Vector3d at = csv.vector3(place);
    const auto [entry, is_new] = drive.obstacles.try_emplace(
        csv.number(number), Drive::Obstacle{.trail = Envelope(run.from_s, run.to_s, kTrailSlices)});
    if (is_new)
      entry->second.outline = outline_of({at.x(), at.y(), at.z() * kRadPerDeg}, csv.vector3_if_any(size));
    entry->second.trail.add(csv.t_s(), {at.x(), at.y()});
    if (drive.obstacles.size() > kMostObstacles)
      throw csv.error(fmt::format("there are over {} obstacles", kMostObstacles));
  }
}

}  // namespace

Drive read_drive(const Run& run, Interval scored) {
  const Envelope path(run.from_s, run.to_s, Envelope::kPathSlices);
  const Envelope trace(run.from_s, run.to_s);
  Drive drive = {{{trace}, {trace}, {trace}}, path, path, trace, trace, trace, trace};
  read_motion(run, scored, drive);
  if (run.holds("goals.csv")) read_goals(run, drive);
  drive.goal_count = drive.goals.size();
  if (const std::optional<sim::MissionConfig>& mission = run.config.mission) {
    const bool has_route =
        !mission->route_map_m.empty() || !mission->route_deg.empty() || mission->route_file;
    drive.goal_count =
        std::max(drive.goal_count, mission->goals.size() + mission->goals_deg.size() + (has_route ? 1 : 0));
  }
  if (!drive.clearance_m)
    drive.collisions = std::ranges::count(drive.goals, "collision", &Drive::Goal::outcome);
  if (run.holds("obstacles.csv")) read_obstacles(run, drive);
  return drive;
}

}  // namespace navforge::score
