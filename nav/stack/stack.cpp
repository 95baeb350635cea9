#include "navforge/nav/stack/stack.hpp"

#include <algorithm>
#include <utility>

namespace navforge::stack {

std::string_view name_of(Activity activity) {
  constexpr std::string_view kNames[] = {"idle", "manual", "searching", "driving", "waiting"};
  return kNames[static_cast<int>(activity)];
}

void Stack::add(const Scan& level, const Scan& nearest) {
  tracker_.add(level);
  sight_.add(level);
  guard_.add(nearest, tracker_.odometry());
  if (const std::optional<Pose2> pose = tracker_.map_T_body(level.t_ns); pose && has_task_)
    pilot_.add_scan(nearest, *pose, tracker_.odometry());
}

void Stack::set_goal(const Pose2& map_T_goal) {
  pilot_.set_goal(map_T_goal);
  has_task_ = true;
}

void Stack::follow(std::span<const Eigen::Vector2d> points_map_m, int laps) {
  pilot_.follow(points_map_m, laps);
  has_task_ = true;
}

void Stack::enter(Activity activity, int64_t t_ns) {
  if (activity != activity_) since_ns_ = t_ns;
  activity_ = activity;
  if (activity == Activity::kManual || activity == Activity::kSearching) pilot_.interrupt();
}

// With no pose or no view, no direction is known to be safe.
Command Stack::stand(int64_t t_ns, std::string_view reason) {
  enter(Activity::kSearching, t_ns);
  if (seconds_from_ns(t_ns - since_ns_) >= options_.pilot.patience_s &&
      std::abs(tracker_.odometry().forward_mps) < options_.resting_mps) {
    has_task_ = false;
    outcome_ = {false, reason};
    enter(Activity::kIdle, t_ns);
  }
  return {t_ns, 0, tracker_.odometry().steering_rad};
}

std::optional<Command> Stack::step(int64_t t_ns) {
  const std::optional<Pose2> pose = tracker_.map_T_body();
  had_pose_ |= pose.has_value();
  if (manual_) manual_until_ns_ = t_ns + options_.manual_hold_ns;
  if (t_ns < manual_until_ns_ || !has_task_) {
    enter(t_ns < manual_until_ns_ ? Activity::kManual : Activity::kIdle, t_ns);
    return std::exchange(manual_, std::nullopt);
  }
  if (t_ns >= sight_.blind_from_ns()) return stand(t_ns, "the lidar is blind");
  if (!pose && !had_pose_ && tracker_.lacks_only_heading()) {
    enter(Activity::kSearching, t_ns);
    if (seconds_from_ns(t_ns - since_ns_) < options_.longest_alignment_s)
      return guard_.limited({t_ns, std::min(options_.aligning_mps, options_.pilot.max_speed_mps), 0},
                            tracker_.odometry());
    return stand(t_ns, "localisation is lost: driving ahead gave no heading");
  }
  if (!pose) {
    pilot_.forget_obstacles();
    return stand(t_ns, had_pose_ || !options_.tracker.uses_map()
                           ? "localisation is lost"
                           : "localisation is lost: no one place on the map fits what is sensed");
  }

  const Command command = pilot_.step(t_ns, *pose, tracker_.odometry());
  const control::PilotStatus status = pilot_.status();
  enter(status == control::PilotStatus::kWaiting ? Activity::kWaiting : Activity::kDriving, t_ns);
  if (is_over(status)) {
    has_task_ = false;
    const bool reached = status == control::PilotStatus::kArrived;
    outcome_ = {reached, reached ? "reached" : describe(status)};
  }
  return command;
}

}  // namespace navforge::stack
