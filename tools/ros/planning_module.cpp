#include "navforge/nav/stack/stack.hpp"
#include "navforge/tools/ros/shared_topics.hpp"

namespace navforge::ros::nodes {
namespace {

class PlanningModule final : public Module {
 public:
  explicit PlanningModule(const ServerSetup& setup)
      : Module(setup, "planning"),
        latch_(node_),
        teleop_(node_, setup),
        delay_s_(seconds_from_ns(setup.mission.command_delay_ns)),
        link_(node_) {
    node_.advertise_all({topics::kDriveAuto, topics::kPlan, topics::kGoalResult, topics::kDiagnostics});
    subscribe_status(node_, kVehicleStatus, [this](const Status& status) {
      delay_s_ = command_age_s(status).value_or(delay_s_);
      const int count = collision_count(status);
      if (count > std::exchange(collisions_, count)) end_task("collision");
    });
    subscribe_map(node_, [this](OccupancyGrid map) { new_map_ = std::move(map); });
    subscribe_to_tasks();
    node_.subscribe(setup.obstacle_topic(), [this](const msg::LaserScan& message) {
      const std::optional<Scan> scan = timeline_.placed(scan_of(message, setup_.body_T_lidar()));
      if (stack_ && scan) stack_->add(*scan);
    });
    node_.subscribe(topics::kJoints, [this](const msg::JointState& message) {
      if (const auto joints = joints_of(message, setup_.suite.vehicle))
        steering_rad_ = joints->reading.steering_rad;
    });
    subscribe_odometry(node_, timeline_, [this](Odometry odometry, bool after_gap) {
      if (!step_by_) step_by_ = Steady::now() + std::chrono::milliseconds(15);
      if (!stack_) return;
      if (after_gap) stack_->interrupt();
      odometry.steering_rad = steering_rad_.value_or(commanded_steering_rad_);
      stack_->add(odometry);
    });
  }

  // A step waits briefly for the localiser's view of the same odometry, so that it acts on the newest scan.
  bool spin() override {
    node_.spin(step_by_.value_or(Steady::now() + kIdleWait));
    if (latch_.is_latched()) end_task("the emergency stop is latched");
    if (!step_by_ || (Steady::now() < *step_by_ && !link_.reaches(timeline_.stamp_ns()))) return true;
    step_by_.reset();
    // Odometry may come faster than control needs.
    if (timeline_.t_ns() - stepped_ns_ < control::kControlPeriodNs * 3 / 4) return true;
    stepped_ns_ = timeline_.t_ns();
    step();
    return true;
  }

 private:
  enum class TaskState { kNone, kPending, kRunning };  // it is pending until there is a stack with a map

  void subscribe_to_tasks() {
    node_.subscribe(topics::kGoal, [this](const msg::PoseStamped& message) {
      const std::optional<Pose2> goal = planar(message.pose);
      if (!goal || !is_map_frame(message.header))
        return say("refused: a goal must be finite, and in the frame map");
      replace_task([goal](stack::Stack& stack) { stack.set_goal(*goal); });
    });
    node_.subscribe(topics::kRoute, [this](const msg::Path& message) {
      std::vector<Eigen::Vector2d> points_m;
      double length_m = 0;
      for (const msg::PoseStamped& point : items_of(message.poses)) {
        const Eigen::Vector2d place_m = planar(point.pose).value_or(Pose2{NAN}).position_m();
        if (!points_m.empty()) length_m += (place_m - points_m.back()).norm();
        if (points_m.empty() || place_m != points_m.back()) points_m.push_back(place_m);
      }
      if (!(length_m > 0 && length_m <= 100'000) || !is_map_frame(message.header))
        return say("refused: a path must be finite, in the frame map, and up to 100 km long");
      replace_task([points_m](stack::Stack& stack) { stack.follow(points_m, 0); });
    });
    // These come last, so that a goal that queued beside them cannot outlive them.
    node_.subscribe(topics::kCancelGoal, [this](const msg::Empty&) { end_task("cancelled"); });
    node_.subscribe(topics::kEmergencyStop, [this](const msg::Bool& pressed) {
      if (pressed.data) end_task("the emergency stop is latched");
    });
  }

  void say(const std::string& result) {
    tell("Goal: " + result);
    node_.publish(topics::kGoalResult, {borrowed(result.c_str())});
  }

  void replace_task(std::function<void(stack::Stack&)> task) {
    end_task("replaced by another goal");
    give_task_ = std::move(task);
    state_ = TaskState::kPending;
  }

  void end_task(const std::string& result) {
    if (state_ == TaskState::kNone) return;
    if (state_ == TaskState::kRunning) {
      stack_->cancel();
      publish_command(node_, topics::kDriveAuto, {timeline_.stamp_ns() + 1, 0, commanded_steering_rad_});
      publish_path(node_, topics::kPlan, timeline_.stamp_ns(), {});
    }
    state_ = TaskState::kNone;
    say(result);
  }

  // The speed is safe at the longest delay that a vehicle takes by default.
  void adopt_map() {
    constexpr double kLongestDelayS = 0.5;
    const sim::Mission& mission = setup_.mission;
    const double delay_s = std::max(delay_s_, kLongestDelayS);
    control::PilotOptions pilot = {std::min(mission.max_speed_mps, setup_.suite.sighted_speed_mps(delay_s)),
                                   delay_s, mission.patience_s};
    pilot.corridor_m = mission.corridor_m;
    // The unknown cells of the world's own map are solid.
    pilot.enters_unknown =
        setup_.suite.lidar && (mission.knows == sim::Knowledge::kNothing ||
                               (new_map_ && (mission.map_file || new_map_->cells != mission.map.cells)));
    stack_.emplace(new_map_.value_or(OccupancyGrid()), setup_.suite.vehicle,
                   stack::StackOptions{.pilot = pilot});
    if (setup_.suite.lidar) stack_->expect_scans();
    new_map_.reset();
    plans_sent_ = 0;
  }

  void step() {
    const int64_t stamp_ns = timeline_.stamp_ns();
    // A task keeps the map that it began with, and maps that no task uses cost nothing.
    if (state_ == TaskState::kPending && (new_map_ || (!stack_ && setup_.mission.map.cells.empty())))
      return adopt_map();
    if (state_ == TaskState::kPending && stack_) {
      give_task_(*stack_);
      state_ = TaskState::kRunning;
    }
    if (state_ == TaskState::kRunning) {
      stack_->place(link_.map_T_odom(stamp_ns));
      stack_->set_command_delay_s(delay_s_);
      if (const std::optional<Command> by_hand = teleop_.command()) stack_->drive_by_hand(*by_hand, false);
      const std::optional<Command> command = stack_->step(timeline_.t_ns());
      if (command && stack_->activity() != stack::Activity::kManual) {
        commanded_steering_rad_ = command->steering_rad;
        publish_command(node_, topics::kDriveAuto, {stamp_ns, command->speed_mps, command->steering_rad});
      }
      if (plans_sent_ != stack_->pilot().plan_count()) send_plan();
      if (!stack_->has_task()) end_task(std::string(stack_->outcome().phrase));
    }
    const stack::Activity waiting =
        state_ == TaskState::kPending ? stack::Activity::kSearching : stack::Activity::kIdle;
    reporter_.report(timeline_, stack::name_of(state_ == TaskState::kRunning ? stack_->activity() : waiting));
  }

  void send_plan() {
    plans_sent_ = stack_->pilot().plan_count();
    std::vector<Pose2> poses;
    for (const planning::PathPoint& point : stack_->pilot().path()) poses.push_back(point.map_T_body);
    publish_path(node_, topics::kPlan, timeline_.stamp_ns(), poses);
  }

  StopLatch latch_;
  Teleop teleop_;
  double delay_s_;
  MapToOdom link_;
  stack::Timeline timeline_;
  std::optional<OccupancyGrid> new_map_;
  std::optional<stack::Stack> stack_;
  TaskState state_ = TaskState::kNone;
  std::function<void(stack::Stack&)> give_task_;  // while it is pending
  std::optional<Steady::time_point> step_by_;
  std::optional<double> steering_rad_;
  double commanded_steering_rad_ = 0;
  int plans_sent_ = 0;
  int collisions_ = INT_MAX;  // those from before the vehicle was first heard end no goal
  int64_t stepped_ns_ = 0;
  StatusReporter reporter_{node_, kPlanningStatus};
};

}  // namespace

std::unique_ptr<Module> make_planning(const ServerSetup& setup) {
  return std::make_unique<PlanningModule>(setup);
}

}  // namespace navforge::ros::nodes
